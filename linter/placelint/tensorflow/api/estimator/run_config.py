"""An estimator's `RunConfig`, which takes its cluster and its task from TF_CONFIG."""

from __future__ import annotations

import json
from copy import copy

from placelint.interpreter.modelling import NOTHING, Model, Unknown, Value, is_vague
from placelint.source import HOLE
from placelint.tensorflow.api.train.cluster import ClusterSpec, replica_device_setter
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.state import runtime

_PARAMETERS = (
    *("model_dir", "tf_random_seed", "save_summary_steps", "save_checkpoints_steps", "save_checkpoints_secs"),
    *("session_config", "keep_checkpoint_max", "keep_checkpoint_every_n_hours", "log_step_count_steps"),
    *("train_distribute", "device_fn", "protocol", "eval_distribute", "experimental_distribute"),
)


def _tf_config() -> Value:
    """The parsed variable, or None if it cannot be known."""
    state = runtime()
    text = state.python.environ.read("TF_CONFIG")
    hardware = state.assumptions.hardware
    if text is NOTHING:
        # Whoever declares a cluster starts each of its tasks with the variable set.
        return None if hardware is not None and hardware.is_cluster else {}
    if not isinstance(text, str) or is_vague(text):
        return None
    try:
        parsed = json.loads(text or "{}")
    except (ValueError, RecursionError):
        return None
    is_usable = isinstance(parsed, dict) and all(
        isinstance(parsed.get(key, {}), dict) for key in ("cluster", "task")
    )
    return parsed if is_usable else None


@models("estimator.RunConfig")
class RunConfig(Model):
    """An estimator's session config, device function, strategies, and role in a cluster."""

    session_config: Value = None
    device_fn: Value = None
    train_distribute: Value = None
    eval_distribute: Value = None
    experimental_distribute: Value = None

    def __init__(self, /, *arguments: Value, **keywords: Value) -> None:
        self.set_(dict(zip(_PARAMETERS, arguments, strict=False)) | keywords)
        found = _tf_config()
        self.is_known_ = found is not None
        if found is None:
            self.master: Value = Unknown("a task's address")
            return
        jobs, task = found.get("cluster", {}), found.get("task", {})
        self.cluster_spec = ClusterSpec(jobs)
        self.task_type, self.task_id = task.get("type", "worker"), task.get("index", 0)
        self.num_ps_replicas = len(jobs.get("ps", ()))
        self.num_worker_replicas = sum(len(jobs.get(job, ())) for job in ("chief", "master", "worker")) or 1
        self.is_chief = not jobs or self.task_type in ("chief", "master")
        is_alone = self.num_ps_replicas + self.num_worker_replicas == 1 or self.task_type == "evaluator"
        self.master = "" if is_alone else f"grpc://{HOLE}/job:{self.task_type}/replica:0/task:{self.task_id}"

    def set_(self, fields: dict[str, Value]) -> None:
        vars(self).update({name: Unknown(name) for name in _PARAMETERS} if HOLE in fields else {}, **fields)

    def replace(self, **fields: Value) -> RunConfig:
        changed = copy(self)
        changed.set_(fields)
        return changed

    def training_devices_(self) -> Value:
        """The device or device function under which the estimator trains."""
        if self.device_fn is not None:
            return self.device_fn
        if not self.is_known_:
            return f"/job:{HOLE}/task:{HOLE}"
        if self.task_type == "evaluator":
            return None
        return replica_device_setter(
            self.num_ps_replicas, worker_device=f"/job:{self.task_type}/task:{self.task_id}"
        )
