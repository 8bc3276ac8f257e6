"""What a program can ask about its hardware, and the cluster that it joins."""

from __future__ import annotations

from placelint.graph.hardware import LOCALHOST
from placelint.interpreter.modelling import MachineFact, Unknown, Value
from placelint.tensorflow.api.device_lists import Device, LogicalDevice, PhysicalDevice, watch_indices
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.visible_devices import (
    DeviceConfiguration,
    DeviceCounts,
    logical_counts,
    physical_counts,
)

_DEVICES = MachineFact("the devices")


def _listing(
    counts: DeviceCounts, most: DeviceCounts, wanted: Value, prefix: str, kind_of_device: type[Device]
) -> Value:
    """`counts` are what hardware guards see, and `most` the bounds that are known for certain."""
    if wanted is not None and not isinstance(wanted, str):
        return Unknown(_DEVICES)
    chosen = {kind: count for kind, count in counts.items() if wanted in (None, kind)}
    if None in chosen.values():
        return Unknown(_DEVICES)
    devices = [kind_of_device(prefix, kind, i) for kind, count in chosen.items() for i in range(count or 0)]
    if wanted is not None and wanted in most:
        watch_indices(devices, wanted, most[wanted])
    return devices


@models("config.list_physical_devices", "config.experimental.list_physical_devices")
def list_physical_devices(device_type: Value = None) -> Value:
    return _listing(
        physical_counts(for_guard=True), physical_counts(), device_type, "/physical_device:", PhysicalDevice
    )


@models("config.list_logical_devices", "config.experimental.list_logical_devices")
def list_logical_devices(device_type: Value = None) -> Value:
    runtime().startup.start()
    if runtime().state(DeviceConfiguration).is_remote:
        return Unknown(_DEVICES)
    prefix = f"{LOCALHOST}/device:" if runtime().behaviour.logical_device_names_have_task else "/device:"
    return _listing(logical_counts(for_guard=True), logical_counts(), device_type, prefix, LogicalDevice)


@models("python.client.device_lib.list_local_devices")
def _list_local_devices() -> Value:
    runtime().startup.look_at_cards()
    return _listing(physical_counts(for_guard=True), physical_counts(), None, "/device:", Device)


@models("config.get_visible_devices", "config.experimental.get_visible_devices")
def get_visible_devices(device_type: Value = None) -> Value:
    devices, visible = list_physical_devices(device_type), runtime().state(DeviceConfiguration).visible
    if (
        isinstance(devices, Unknown)
        or None in visible.values()
        or runtime().state(DeviceConfiguration).is_lost
    ):
        return Unknown(_DEVICES)
    left = [each for each in devices if each.index_ in (visible.get(each.device_type, [each.index_]) or ())]
    if device_type is not None:
        watch_indices(
            left, device_type, len(left) if device_type in visible else physical_counts().get(device_type)
        )
    return left


@models("python.eager.context.num_gpus")
def num_gpus() -> Value:
    count = logical_counts(for_guard=True).gpus
    return Unknown(MachineFact("the number of GPUs")) if count is None else count


@models("test.is_gpu_available")
def _is_gpu_available() -> Value:
    return num_gpus() > 0


@models("test.gpu_device_name")
def _gpu_device_name() -> str:
    return "/device:GPU:0" if _is_gpu_available() else ""


@models("test.is_built_with_cuda", "test.is_built_with_gpu_support")
def _is_built_with_cuda() -> Value:
    return (
        True if _is_gpu_available() is True else Unknown(MachineFact("whether TensorFlow is built with CUDA"))
    )
