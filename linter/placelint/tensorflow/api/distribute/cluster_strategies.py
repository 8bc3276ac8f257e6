"""The strategies that span a cluster, and the coordinator that sends work to its workers."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from placelint.graph.devices import DeviceName
from placelint.interpreter.modelling import MachineFact, Model, Unknown, Value, call, current, unknown_from
from placelint.source import HOLE
from placelint.tensorflow.api.device_setup import configure_collectives
from placelint.tensorflow.api.distribute.extended import invoke
from placelint.tensorflow.api.distribute.resolvers import (
    ResolverModel,
    SimpleClusterResolver,
    TFConfigClusterResolver,
    declared_task,
    join_cluster,
)
from placelint.tensorflow.api.distribute.single_machine import (
    MOST_REPLICAS,
    Mirroring,
    full_names,
    local_devices,
)
from placelint.tensorflow.api.distribute.strategies import Strategy, ThreadedStrategy
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import colocated, on_device, replacing, under_unknown_scope
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.unknown_calls import Counters
from placelint.tensorflow.runtime.variables import Variable
from placelint.tensorflow.runtime.visible_devices import DeviceConfiguration


def _worker_devices(resolver: Value, task: DeviceName | None) -> list[str]:
    """One task's GPUs, or else its first CPU. Empty if the number is unknown."""
    if isinstance(resolver, TFConfigClusterResolver):
        hardware = runtime().assumptions.hardware
        own = [job for job in hardware.jobs if task and job.name == task.job] if hardware else []
        if not own or hardware is None or own[0] is hardware.jobs[-1]:
            devices = local_devices()
            return devices[:1] if "CPU" in "".join(devices) else devices
        is_narrowed = runtime().state(DeviceConfiguration).visible or (
            "CUDA_VISIBLE_DEVICES" in runtime().python.environ.written
        )
        gpus: Value = None if is_narrowed else own[0].gpus
    elif isinstance(resolver, SimpleClusterResolver) and isinstance(resolver.accelerators_, dict):
        gpus = resolver.accelerators_.get("GPU", 0)
    else:
        return []
    if type(gpus) is not int or gpus > MOST_REPLICAS:
        return []
    return [f"/device:GPU:{index}" for index in range(gpus)] or ["/device:CPU:0"]


@models("distribute.MultiWorkerMirroredStrategy")
class MultiWorkerMirroredStrategy(Mirroring):
    """Every worker runs the program, and mirrors on its own devices. One worker's run is followed."""

    workers_: int | None = None

    def __init__(self, cluster_resolver: Value = None, communication_options: Value = None) -> None:
        resolver = TFConfigClusterResolver() if cluster_resolver is None else cluster_resolver
        self.cluster_resolver = resolver
        is_known = isinstance(resolver, ResolverModel)
        own = (resolver.own_task_ or declared_task("worker", "chief")) if is_known else None
        devices = full_names(_worker_devices(resolver, own))
        if is_known and resolver.spec_.jobs_ == {}:
            self.workers_ = 1
        elif runtime().outermost.is_eager:
            counts = [resolver.tasks_in_(job) for job in ("chief", "worker")] if is_known else [None]
            self.workers_ = None if None in counts else sum(filter(None, counts))
            if self.workers_:
                configure_collectives()
            devices = self.join_(own, devices)
        self.settle_(devices)

    def join_(self, own: DeviceName | None, devices: list[str] | None) -> list[str] | None:
        """The devices under the names that they have in the cluster."""
        configuration = runtime().state(DeviceConfiguration)
        if own is None or declared_task(own.job or "") is None:
            configuration.may_be_remote = True
            return devices
        join_cluster(own)
        if configuration.own_task is None or devices is None:
            return None
        return [f"{own}{device[device.index('/device:') :]}" for device in devices]

    @property
    def num_replicas_in_sync(self) -> int | Unknown:
        if self.devices_ is None or self.workers_ is None:
            return Unknown(MachineFact("the number of replicas"))
        return len(self.devices_) * self.workers_


@models("distribute.experimental.MultiWorkerMirroredStrategy")
class _ExperimentalMultiWorker(MultiWorkerMirroredStrategy):
    """The older constructor, which takes the resolver second."""

    def __init__(self, communication: Value = None, cluster_resolver: Value = None) -> None:
        super().__init__(cluster_resolver)

    @property
    def shown_(self) -> str:
        return "a MultiWorkerMirroredStrategy"


@models("python.distribute.parameter_server_strategy_v2.ParameterServerStrategyV2")
class ParameterServerStrategy(ThreadedStrategy):
    """Deals variables out to the parameter servers in turn. Replicas run on whichever worker is asked."""

    servers_: int | None = None
    turn_: int | None = None

    def __init__(self, cluster_resolver: Value, variable_partitioner: Value = None) -> None:
        self.cluster_resolver, self.partitions_ = cluster_resolver, variable_partitioner is not None
        own = declared_task("chief")
        devices = _worker_devices(cluster_resolver, own)
        self.settle_(devices if full_names(devices) else None)
        join_cluster(own)
        if isinstance(cluster_resolver, ResolverModel):
            self.servers_ = cluster_resolver.tasks_in_("ps")
        self.turn_ = 0 if self.servers_ else None
        if self.partitions_:
            self.forget_turn_()
        runtime().state(Counters).append(self.forget_turn_)

    @property
    def shown_(self) -> str:
        return "a ParameterServerStrategy"

    def forget_turn_(self) -> None:
        """An unknown number of variables were made."""
        self.turn_ = 0 if self.servers_ == 1 else None

    @contextmanager
    def variable_device_(self, beside: Value) -> Iterator[None]:
        if isinstance(beside, Variable):
            device = beside.device
        elif beside is not None or self.turn_ is None or not self.servers_:
            device = f"/job:ps/replica:0/task:{HOLE}/device:CPU:0"
        else:
            device = f"/job:ps/replica:0/task:{self.turn_}/device:CPU:0"
            self.turn_ = (self.turn_ + 1) % self.servers_
            current().advancing(id(self), self.forget_turn_)
        with colocated(None, True), on_device(device):
            yield

    def create_(self, create: Value, colocate_with: Value = None, **options: Value) -> Value:
        if self.partitions_ and colocate_with is None:
            with self.variable_device_(None):
                create(**options)
            return Unknown("a variable that may be sharded")
        return super().create_(create, colocate_with, **options)

    def update_scope_(self) -> AbstractContextManager[None]:
        return under_unknown_scope()


@models("distribute.coordinator.ClusterCoordinator", "distribute.experimental.coordinator.ClusterCoordinator")
class ClusterCoordinator(Model):
    """Sends functions to the workers. They are all alike, so each is followed on the first."""

    def __init__(self, strategy: Value) -> None:
        self.strategy = strategy

    @contextmanager
    def on_worker_(self) -> Iterator[None]:
        strategy = self.strategy if isinstance(self.strategy, Strategy) else Strategy()
        configuration, worker = runtime().state(DeviceConfiguration), declared_task("worker")
        if configuration.own_task is None or worker is None:
            with strategy.entered_(), on_device("/job:worker/replica:0/task:0/device:CPU:0"):
                yield
            return
        with (
            strategy.entered_(),
            replacing(configuration, own_task=worker),
            on_device(f"{worker}/device:CPU:0"),
        ):
            yield

    def schedule(self, fn: Value, args: Value = None, kwargs: Value = None) -> Unknown:
        with self.on_worker_():
            return unknown_from("a remote value", invoke(fn, () if args is None else args, kwargs))

    def create_per_worker_dataset(self, dataset_fn: Value) -> Unknown:
        if callable(dataset_fn):
            with under_unknown_scope():
                call(dataset_fn)
        return Unknown("a distributed dataset")

    def fetch(self, val: Value) -> Unknown:
        return unknown_from("a fetched value", val)

    def join(self) -> None:
        pass

    def done(self) -> Unknown:
        return Unknown("whether the workers are done")
