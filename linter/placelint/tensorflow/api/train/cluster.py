"""Clusters, servers and `replica_device_setter`."""

from __future__ import annotations

from placelint.graph.devices import ANYWHERE, UNKNOWN, UNSET, DeviceName, parse_python
from placelint.interpreter.modelling import (
    Declined,
    Exit,
    MachineFact,
    Model,
    Unknown,
    Value,
    call,
    current,
    is_open,
    is_vague,
)
from placelint.source import HOLE
from placelint.tensorflow.api.config_proto import field
from placelint.tensorflow.api.session import Servers
from placelint.tensorflow.runtime.device_spec import DeviceSpec, text_of
from placelint.tensorflow.runtime.placing import settled
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.tensors import Operation
from placelint.tensorflow.runtime.unknown_calls import Counters
from placelint.tensorflow.runtime.visible_devices import OwnCluster

_THIS_MACHINE = ("localhost:", "127.0.0.1:")
_ON_PARAMETER_SERVERS = (
    *("Variable", "VariableV2", "AutoReloadVariable", "VarHandleOp", "ResourceConditionalAccumulator"),
    *("BoostedTreesEnsembleResourceHandleOp", "BoostedTreesQuantileStreamResourceHandleOp"),
    *(
        f"Mutable{kind}{suffix}"
        for kind in ("HashTable", "HashTableOfTensors", "DenseHashTable")
        for suffix in ("", "V2")
    ),
)


@models("train.ClusterSpec")
class ClusterSpec(Model):
    """The addresses of each job's tasks. It is false if it has no job."""

    def __init__(self, cluster: Value) -> None:
        self.jobs_: Value = cluster.jobs_ if isinstance(cluster, ClusterSpec) else cluster
        if not isinstance(self.jobs_, dict) or is_open(self.jobs_):
            self.jobs_ = Unknown("a cluster")

    def _truth_(self) -> Value:
        return self.jobs_

    @property
    def jobs(self) -> list[Value] | Unknown:
        return self.jobs_ if isinstance(self.jobs_, Unknown) else list(self.jobs_)

    def as_dict(self) -> Value:
        return self.jobs_

    def job_tasks(self, job_name: Value) -> Value:
        return Unknown("a job's tasks") if is_vague(job_name) else self.jobs_[job_name]

    def num_tasks(self, job_name: Value) -> int | Unknown:
        tasks = self.job_tasks(job_name)
        is_counted = isinstance(tasks, list | tuple | dict) and not is_open(tasks)
        return len(tasks) if is_counted else Unknown(MachineFact("the number of tasks"))

    def task_indices(self, job_name: Value) -> list[Value] | Unknown:
        count = self.num_tasks(job_name)
        return count if isinstance(count, Unknown) else list(range(count))


def _local_tasks(cluster: ClusterSpec) -> dict[str, int] | None:
    """How many tasks each job has, if every address is this machine's."""
    jobs = cluster.jobs_
    if isinstance(jobs, Unknown):
        return None
    for name, addresses in jobs.items():
        if not isinstance(name, str) or HOLE in name or type(addresses) not in (list, tuple):
            return None
        if not all(isinstance(each, str) and each.startswith(_THIS_MACHINE) for each in addresses):
            return None
    return {name: len(addresses) for name, addresses in jobs.items() if addresses}


@models("distribute.Server", "compat.v1.train.Server")
class Server(Model):
    """One task's server. Its target names the task, so that a session can tell which it is on."""

    def __init__(
        self,
        server_or_cluster_def: Value = None,
        job_name: Value = None,
        task_index: Value = None,
        protocol: Value = None,
        config: Value = None,
        start: Value = True,
    ) -> None:
        self.target = (
            f"grpc://{HOLE}/job:{job_name or ''}/replica:0/task:{0 if task_index is None else task_index}"
        )
        if server_or_cluster_def is not None:
            own = runtime().state(OwnCluster)
            # A config may add devices, such as more CPUs.
            tasks = _local_tasks(ClusterSpec(server_or_cluster_def)) if config is None else None
            own.local_tasks = tasks if not own.has_server or tasks == own.local_tasks else None
            own.has_server = True
        if config is not None and settled(field(config, "allow_soft_placement")) is not False:
            runtime().state(Servers).may_be_soft = True

    @staticmethod
    def create_local_server(config: Value = None, start: Value = True) -> Server:
        return Server(config=config)

    def start(self) -> None:
        pass

    def join(self) -> None:
        current().throw(Exit())  # It never returns.


class _ReplicaSetter(Model):
    """The device function that deals variables out to the parameter servers in turn."""

    shown_ = "replica_device_setter"

    def __init__(
        self, tasks: Value, ps_device: Value, worker_device: Value, merges: Value, ops: Value, strategy: Value
    ) -> None:
        self.tasks_, self.merges_, self.ops_, self.strategy_ = tasks, merges, ops, strategy
        self.ps_, self.worker_ = _name(ps_device), _name(worker_device)
        self.next_: int | None = 0 if type(tasks) is int else None
        runtime().state(Counters).append(self.forget_)

    def forget_(self) -> None:
        """An unknown number of variables were made, so whose turn it is is unknown."""
        self.next_ = 0 if self.tasks_ == 1 else None

    def next_task_(self, op: Value) -> int | str:
        if self.strategy_ is not None:
            task = call(self.strategy_, op)
            return task if type(task) is int else UNKNOWN
        if self.next_ is None:
            return UNKNOWN
        task, self.next_ = self.next_, (self.next_ + 1) % self.tasks_
        current().advancing(id(self), self.forget_)
        return task

    def __call__(self, given: Value) -> str:
        op = _operation(given)
        own = op.node_.requested
        if own != UNSET and not self.merges_:
            return text_of(op.device)
        if isinstance(self.ops_, Unknown):
            return HOLE
        device = self.worker_
        if self.ps_ != UNSET and op.node_.op in self.ops_:
            device = self.ps_
            if UNKNOWN in (own.job, device.job):
                device = device._replace(task=UNKNOWN)
                self.forget_()
            elif device.job and own.job in (None, device.job):
                device = device._replace(task=self.next_task_(op))
        return DeviceSpec.of_(device.overlay(own)).to_string()


def _operation(op: Value) -> Operation:
    if not isinstance(op, Operation):
        raise Declined("a device function was called on something other than a known op")
    return op


def _name(device: Value) -> DeviceName:
    if device is None:
        return UNSET
    return parse_python(text_of(device), runtime().version) or ANYWHERE


@models("compat.v1.train.replica_device_setter")
def replica_device_setter(
    ps_tasks: Value = 0,
    ps_device: Value = "/job:ps",
    worker_device: Value = "/job:worker",
    merge_devices: Value = True,
    cluster: Value = None,
    ps_ops: Value = None,
    ps_strategy: Value = None,
) -> _ReplicaSetter | None:
    """None if there is no parameter server, which `tf.device` takes as clearing the scopes."""
    if cluster is not None:
        spec, job = ClusterSpec(cluster), _name(ps_device).job
        if isinstance(spec.jobs_, Unknown) or job == UNKNOWN:
            ps_tasks = Unknown("the number of parameter servers")
        else:
            ps_tasks = 0 if spec.jobs_.get(job) is None else spec.num_tasks(job)
    if not ps_tasks:
        return None
    ops = _ON_PARAMETER_SERVERS if ps_ops is None else ps_ops
    return _ReplicaSetter(ps_tasks, ps_device, worker_device, merge_devices, ops, ps_strategy)


@models("python.training.device_setter._RoundRobinStrategy")
def _round_robin(num_tasks: Value) -> Value:
    counter = _ReplicaSetter(num_tasks, None, None, True, (), None)
    return lambda op: task if (task := counter.next_task_(op)) != UNKNOWN else Unknown("a task")


@models("contrib.training.GreedyLoadBalancingStrategy")
class _GreedyStrategy(Model):
    """Gives each variable the least loaded task. Sizes are unknown, so only the first round is."""

    def __init__(self, num_tasks: Value, load_fn: Value) -> None:
        self.tasks_ = num_tasks
        measures_bytes = getattr(load_fn, "__name__", None) == "byte_size_load_fn" and isinstance(
            load_fn, Model
        )
        self.next_: int | None = 0 if type(num_tasks) is int and measures_bytes else None
        runtime().state(Counters).append(self.forget_)

    def forget_(self) -> None:
        self.next_ = None

    def __call__(self, op: Value) -> int | Unknown:
        if type(self.tasks_) is int and self.tasks_ == 1:
            return 0
        if self.next_ is None or self.next_ >= self.tasks_:
            return Unknown("a task")
        task, self.next_ = self.next_, self.next_ + 1
        current().advancing(id(self), self.forget_)
        return task


@models("python.framework.device.canonical_name")
def _canonical_name(device: Value) -> str:
    return "" if device is None else DeviceSpec.from_string(text_of(device)).to_string()


@models("python.framework.device.merge_device")
def _merge_device(spec: Value) -> Value:
    return lambda op: DeviceSpec.of_(_name(spec).overlay(_operation(op).node_.requested))
