"""The strategies of one machine: mirrored, one-device and central storage."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from placelint.graph.hardware import LOCALHOST
from placelint.interpreter.modelling import MORE, Value, current, is_vague
from placelint.tensorflow.api.distribute.contexts import may_be_in_unseen_strategy
from placelint.tensorflow.api.distribute.reductions import CrossDeviceOps
from placelint.tensorflow.api.distribute.resolvers import TFConfigClusterResolver
from placelint.tensorflow.api.distribute.strategies import Strategy, ThreadedStrategy
from placelint.tensorflow.api.distribute.values import MirroredVariable
from placelint.tensorflow.runtime.emitting import opaque
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import colocated, on_device
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.variables import Variable
from placelint.tensorflow.runtime.visible_devices import DeviceConfiguration, logical_counts

MOST_REPLICAS = 64
_HOST = LOCALHOST._replace(type="CPU", id=0)


def full_names(devices: Value) -> list[str] | None:
    """None unless every device is known and on this machine."""
    state = runtime()
    if (
        not state.outermost.is_eager
        or state.state(DeviceConfiguration).is_remote
        or may_be_in_unseen_strategy()
    ):
        return None
    if not isinstance(devices, list | tuple) or not 0 < len(devices) <= MOST_REPLICAS:
        return None
    names = []
    for device in devices:
        text = device.name if getattr(type(device), "is_logical_", False) else device
        if not isinstance(text, str) or is_vague(text):
            return None
        parsed = state.parse_device(text)
        if parsed is None:
            with on_device(text):  # Entering the scope reports the malformed name.
                return None
        if parsed.job not in (None, LOCALHOST.job):
            return None
        names.append(str(_HOST.overlay(parsed)))
    return names


def local_devices() -> list[str]:
    """Every GPU, or every CPU if there is no GPU. Empty if the number is unknown."""
    counts = logical_counts(for_guard=True)
    cpus, gpus = counts["CPU"], counts.gpus
    kind, count = ("CPU", cpus) if gpus == 0 else ("GPU", gpus)
    return [f"/device:{kind}:{index}" for index in range(count or 0)]


class Mirroring(ThreadedStrategy):
    """A strategy that keeps a copy of each variable on each replica's device."""

    mirrors_ = True

    def create_(self, create: Value, colocate_with: Value = None, **options: Value) -> Value:
        if self.devices_ is None:
            return self.guard_(super().create_(create, **options), options)
        copies: list[Variable] = []
        for replica, device in enumerate(self.devices_):
            if copies:
                options["name"] = f"{copies[0].handle_.node_.name}/replica_{replica}/"
                options["initial_value"] = opaque(dtype=copies[0].dtype_)
            with self.on_own_device_(device):
                copy = self.claim_(create(**options))
            if not isinstance(copy, Variable):
                return copy
            copies.append(copy)
        return self.guard_(MirroredVariable().hold_(copies), options)


@models("distribute.MirroredStrategy")
class MirroredStrategy(Mirroring):
    """Runs a replica on each of one machine's devices. In a graph, it spans the cluster of `TF_CONFIG`."""

    first_task_: str | None = None

    def __init__(
        self, devices: Value = None, *arguments: Value, cross_device_ops: Value = None, **_keywords: Value
    ) -> None:
        takes_all = devices is None or devices in ([], ())
        self.cross_device_ops_ = arguments[0] if arguments else cross_device_ops
        names = full_names(local_devices() if takes_all else devices)
        if names and len(set(names)) < len(names):
            current().throw(AssertionError("No duplicates allowed in `devices` argument"))
        self.settle_(names, devices)
        state, ops = runtime(), self.cross_device_ops_
        has_several = isinstance(devices, list | tuple) and sum(each is not MORE for each in devices) > 1
        uses_nccl = isinstance(ops, CrossDeviceOps) and ops.uses_nccl_
        self.sums_graphs_with_nccl_ = has_several and uses_nccl and not state.outermost.is_eager
        if takes_all and not state.outermost.is_eager and "TF_CONFIG" in state.python.environ.written:
            resolver = TFConfigClusterResolver()
            job = next((job for job in ("chief", "worker") if resolver.tasks_in_(job)), None)
            self.first_task_ = job and f"/job:{job}/replica:0/task:0"

    @contextmanager
    def variable_device_(self, beside: Value) -> Iterator[None]:
        with (
            super().variable_device_(beside),
            on_device(self.first_task_) if self.first_task_ else nullcontext(),
        ):
            yield


@models("contrib.distribute.MirroredStrategy")
class ContribMirroredStrategy(MirroredStrategy):
    """The earlier form, which may be given a number of GPUs in place of their names."""

    def __init__(
        self,
        devices: Value = None,
        num_gpus: Value = None,
        num_gpus_per_worker: Value = None,
        cross_device_ops: Value = None,
        auto_shard_dataset: Value = False,
        cross_tower_ops: Value = None,
    ) -> None:
        count = num_gpus_per_worker if num_gpus is None else num_gpus
        if devices is None and type(count) is int and 0 < count <= MOST_REPLICAS:
            devices = [f"/device:GPU:{index}" for index in range(count)]
        super().__init__(devices, cross_tower_ops if cross_device_ops is None else cross_device_ops)

    @property
    def shown_(self) -> str:
        return "a MirroredStrategy"


@models("distribute.OneDeviceStrategy")
class OneDeviceStrategy(Strategy):
    """Puts the variables and the only replica on one device."""

    def __init__(self, device: Value) -> None:
        self.settle_(full_names([device]), [device])
        self.home_ = self.devices_[0] if self.devices_ else None


@models("distribute.experimental.CentralStorageStrategy")
class CentralStorageStrategy(ThreadedStrategy):
    """Keeps one copy of each variable: on the CPU, or with the replica if there is only one."""

    def __init__(self, compute_devices: Value = None, parameter_device: Value = None) -> None:
        if compute_devices is None:
            compute_devices = local_devices()
            compute_devices = compute_devices[:1] if "CPU" in "".join(compute_devices) else compute_devices
        devices = full_names(compute_devices)
        if devices and parameter_device is None:
            parameter_device = devices[0] if len(devices) == 1 else str(_HOST)
        homes = full_names([parameter_device])
        self.settle_(devices if homes else None, [*(compute_devices if devices else ()), parameter_device])
        self.home_ = homes[0] if devices and homes else None

    @contextmanager
    def variable_device_(self, beside: Value) -> Iterator[None]:
        with colocated(None, True), super().variable_device_(beside):
            yield

    def create_(self, create: Value, colocate_with: Value = None, **options: Value) -> Value:
        variable = super().create_(create, colocate_with, **options)
        return self.guard_(variable, options) if len(self.devices_ or ()) > 1 else variable
