"""What a program can ask about its hardware, and tell `tf.config`."""

from __future__ import annotations

from placelint.graph.hardware import LOCALHOST
from placelint.interpreter.modelling import MachineFact, Model, Unknown, Value, is_open
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.visible_devices import (
    DeviceConfiguration,
    DeviceCounts,
    logical_counts,
    physical_counts,
)

_DEVICES = MachineFact("the devices")


class _Device(Model):
    """A device as `device_lib` lists it: a name and a type."""

    def __init__(self, name: str, kind: str, index: int) -> None:
        self.name, self.device_type, self.index_ = name, kind, index

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other)["name"] == self.name

    def __hash__(self) -> int:
        return hash(self.name)

    def __getitem__(self, index: Value) -> Value:
        return (self.name, self.device_type)[index]


class _PhysicalDevice(_Device):
    """`tf.config.PhysicalDevice`: a card, whose name `tf.device` does not take."""

    is_physical_ = True


class _LogicalDevice(_Device):
    """`tf.config.LogicalDevice`: a device that ops can be placed on."""

    is_logical_ = True


@models("config.LogicalDeviceConfiguration", "config.experimental.VirtualDeviceConfiguration")
class _Split(Model):
    """`LogicalDeviceConfiguration`: one part of a split card. Only the number of parts matters."""

    def __init__(self, /, *_arguments: Value, **_keywords: Value) -> None:
        pass


def _listing(counts: DeviceCounts, wanted: Value, prefix: str, kind_of_device: type[_Device]) -> Value:
    if wanted is not None and not isinstance(wanted, str):
        return Unknown(_DEVICES)
    chosen = {kind: count for kind, count in counts.items() if wanted in (None, kind)}
    if None in chosen.values():
        return Unknown(_DEVICES)
    return [
        kind_of_device(f"{prefix}{kind}:{index}", kind, index)
        for kind, count in chosen.items()
        for index in range(count or 0)
    ]


@models("config.list_physical_devices", "config.experimental.list_physical_devices")
def list_physical_devices(device_type: Value = None) -> Value:
    return _listing(physical_counts(for_guard=True), device_type, "/physical_device:", _PhysicalDevice)


@models("config.list_logical_devices", "config.experimental.list_logical_devices")
def list_logical_devices(device_type: Value = None) -> Value:
    if runtime().state(DeviceConfiguration).is_remote:
        return Unknown(_DEVICES)
    prefix = f"{LOCALHOST}/device:" if runtime().behaviour.logical_device_names_have_task else "/device:"
    return _listing(logical_counts(for_guard=True), device_type, prefix, _LogicalDevice)


@models("python.client.device_lib.list_local_devices")
def _list_local_devices() -> Value:
    return _listing(physical_counts(for_guard=True), None, "/device:", _Device)


@models("config.get_visible_devices", "config.experimental.get_visible_devices")
def get_visible_devices(device_type: Value = None) -> Value:
    devices, visible = list_physical_devices(device_type), runtime().state(DeviceConfiguration).visible
    if isinstance(devices, Unknown) or None in visible.values():
        return Unknown(_DEVICES)
    return [each for each in devices if each.index_ in (visible.get(each.device_type, [each.index_]) or ())]


@models("config.set_visible_devices", "config.experimental.set_visible_devices")
def set_visible_devices(devices: Value, device_type: Value = None) -> None:
    configuration = runtime().state(DeviceConfiguration)
    chosen = devices if isinstance(devices, list | tuple) else [devices]
    if not all(isinstance(each, _Device) for each in chosen) or not isinstance(device_type, str | None):
        configuration.is_lost = True
        return
    for kind in physical_counts() if device_type is None else [device_type]:
        configuration.visible[kind] = [each.index_ for each in chosen if each.device_type == kind]


@models("config.set_logical_device_configuration", "config.experimental.set_virtual_device_configuration")
def set_logical_device_configuration(
    device: Value, logical_devices: Value = None, virtual_devices: Value = None
) -> None:
    """`virtual_devices` is the parameter's older name."""
    logical_devices = virtual_devices if logical_devices is None else logical_devices
    configuration = runtime().state(DeviceConfiguration)
    if (
        isinstance(device, _Device)
        and isinstance(logical_devices, list | tuple)
        and not is_open(logical_devices)
    ):
        configuration.splits[device.device_type, device.index_] = len(logical_devices)
    else:
        configuration.is_lost = True


@models(
    "config.experimental_connect_to_cluster",
    "config.experimental_connect_to_host",
    "python.eager.context.set_server_def",
)
def connect() -> None:
    runtime().state(DeviceConfiguration).is_remote = True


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
