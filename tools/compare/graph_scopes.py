"""The hardware, scopes and session of a random graph program."""

from __future__ import annotations

from collections.abc import Sequence

from tools.compare.writing import Writer

_MALFORMED = ("/gpu0", "cuda:0", "/gpu:-1", "/job:my-worker", "/device:CPU", "/gpu:0,1")
_FUNCTIONS = """
def variables_on(variable_device, other_device):
    def choose(op):
        if op.type in ("Variable", "VariableV2", "VarHandleOp"):
            return variable_device
        return other_device
    return choose

def unless_set(device):
    return lambda op: op.device or device

def matmuls_on(device):
    return lambda op: device if op.type == "MatMul" else op.device
"""


class Scopes:
    def __init__(self, writer: Writer) -> None:
        self._writer = w = writer
        self._slip = w.pick(0.0, 0.0, 0.05, 0.15)  # How often a scope asks for what is not there.
        self._has_functions = w.chance(0.3)
        self._gpus, self._cpus = w.pick(0, 1, 1, 2, 2, 2, 3), w.pick(1, 1, 1, 1, 2)
        self._tasks = {"ps": w.pick(1, 2), "worker": w.pick(1, 2)} if w.chance(0.35) else {}
        self._ps_gpus = w.pick(0, 0, 1)
        if self._tasks:
            self._cpus = 1
        self.hardware = f"cpu={self._cpus},gpu={self._gpus}"
        if self._tasks:
            ps, workers = self._tasks.values()
            self.hardware = f"ps={ps}:cpu=1,gpu={self._ps_gpus};worker={workers}:{self.hardware}"

    def define_functions(self) -> None:
        if self._has_functions:
            self._writer.line(_FUNCTIONS)

    def _local_part(self, gpus: int) -> str:
        w = self._writer
        if w.chance(self._slip):
            return w.spell("gpu", gpus)
        if gpus and w.chance(0.6):
            return w.spell("gpu", w.random.randrange(gpus)) if w.chance(0.9) else "/device:GPU:*"
        return w.spell("cpu", w.random.randrange(self._cpus)) if w.chance(0.9) else "/device:CPU:*"

    def _device(self) -> str:
        w = self._writer
        if w.chance(self._slip / 8):
            return w.pick(*_MALFORMED)
        if not self._tasks:
            job = "/job:ps" if w.chance(self._slip / 4) else "/job:localhost" if w.chance(0.05) else ""
            return job + self._local_part(self._gpus)
        if w.chance(0.25):
            return self._local_part(self._gpus)
        job = w.pick(*self._tasks)
        index = self._tasks[job] if w.chance(self._slip / 2) else w.random.randrange(self._tasks[job])
        task = f"/job:{job}" + (f"/task:{index}" if w.chance(0.7) else "")
        return task + (
            self._local_part(self._ps_gpus if job == "ps" else self._gpus) if w.chance(0.5) else ""
        )

    def named(self) -> str:
        return f'tf.device("{self._device()}")'

    def any(self, anchors: Sequence[str]) -> str:
        w = self._writer
        if anchors and w.chance(0.25):
            return f"tf.colocate_with({w.pick(*anchors)}{', ignore_existing=True' if w.chance(0.2) else ''})"
        if w.chance(0.08):
            return w.pick("tf.device(None)", 'tf.device("")', 'tf.device("/cpu")', 'tf.device("cpu:0")')
        if self._has_functions and w.chance(0.4):
            first, second = self._device(), self._device()
            choices = (
                f'variables_on("{first}", "{second}")',
                f'unless_set("{first}")',
                f'matmuls_on("{first}")',
            )
            return f"tf.device({w.pick(*choices)})"
        if w.chance(0.3 if self._tasks else 0.04):
            return f"tf.device(tf.train.replica_device_setter({self._setter_arguments()}))"
        return self.named()

    def _setter_arguments(self) -> str:
        w = self._writer
        local = self._local_part(self._gpus)
        if not self._tasks:
            return f'ps_tasks=1, ps_device="/cpu:0", worker_device="{local}"'
        worker = f"/job:worker/task:{w.random.randrange(self._tasks['worker'])}{w.pick('', '', local)}"
        ps = w.pick("", "", ', ps_device="/job:ps/cpu:0"')
        return f'ps_tasks={self._tasks["ps"]}, worker_device="{worker}"{ps}'

    def open_session(self) -> None:
        w = self._writer
        options = [f"allow_soft_placement={w.chance(0.55)}"]
        target = ""
        if self._cpus > 1:
            options.append(f'device_count={{"CPU": {self._cpus}}}')
        elif self._gpus and not self._tasks and w.chance(self._slip):
            options.append(f'device_count={{"GPU": {self._gpus - 1}}}')
        if self._tasks and not w.chance(self._slip):
            cluster = {job: [f"{job}{i}:2222" for i in range(count)] for job, count in self._tasks.items()}
            own = w.random.randrange(self._tasks["worker"])
            role = f'job_name="worker", task_index={own}'
            w.line(f"server = tf.train.Server(tf.train.ClusterSpec({cluster}), {role})")
            target = "server.target, "
            if w.chance(0.15):
                options.append(f'device_filters=["/job:ps", "/job:worker/task:{own}"]')
        config = f"config=tf.ConfigProto({', '.join(options)})"
        if options == ["allow_soft_placement=False"] and w.chance(0.5):
            config = ""
        w.line(f"sess = tf.Session({target}{config})")
