"""The settings of `tf.config` that must come before the runtime starts, and what each refuses."""

from __future__ import annotations

from collections.abc import Hashable

from placelint.interpreter.modelling import (
    NOTHING,
    PRIMITIVES,
    Model,
    Unknown,
    Value,
    current,
    is_open,
    is_vague,
)
from placelint.tensorflow.api.device_lists import Device, LogicalDevice, PhysicalDevice
from placelint.tensorflow.runtime.failures import note_failure
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.visible_devices import DeviceConfiguration, physical_counts
from placelint.trace import SetupFailure, SetupReason

_GROWTH, _SPLIT, _VISIBLE = "memory growth", "the logical devices", "the visible devices"
_Card = tuple[str, int]  # A physical device's type and index.


class _GrowthCalls(list[SetupFailure]):
    """A failure to blame on the latest call of `set_memory_growth`, should the GPUs turn out to differ."""


@models("config.LogicalDeviceConfiguration", "config.experimental.VirtualDeviceConfiguration")
class _Split(Model):
    """`LogicalDeviceConfiguration`: one part of a split card."""

    def __init__(
        self,
        memory_limit: Value = None,
        experimental_priority: Value = None,
        experimental_device_ordinal: Value = None,
    ) -> None:
        self.memory_limit = memory_limit
        self.fields_ = memory_limit, experimental_priority, experimental_device_ordinal


def _refuse(reason: SetupReason, setting: str, detail: str = "") -> bool:
    """TensorFlow raises ValueError for this argument."""
    machine, error = current(), ValueError("Unrecognized device")
    if machine.recovers_from(error):
        machine.throw(error)
    runtime().trace.setup_failures.append(SetupFailure(reason, setting, machine.stack(), detail=detail))
    note_failure()
    return True


def _refuses_device(device: Value, setting: str) -> bool:
    if isinstance(device, LogicalDevice):
        return _refuse("not-physical", setting, "a logical device")
    if isinstance(device, list | tuple) and not is_open(device):
        return _refuse("not-physical", setting, "a list" if isinstance(device, list) else "a tuple")
    if device is None:
        return _refuse("not-physical", setting, "None")
    if type(device) in (str, int):
        return _refuse("not-physical", setting, "a name" if isinstance(device, str) else "a number")
    return False


def _set(setting: str, value: object, card: _Card | None = None) -> None:
    """Stores a setting, or fails as TensorFlow does if the runtime has started."""
    machine, startup = current(), runtime().startup
    key: Hashable = setting if card is None else (setting, card)
    if not _is_importing_a_library() and startup.is_too_late_for(key, value):
        error = RuntimeError("The setting cannot be modified after being initialized")
        is_caught = machine.recovers_from(error)
        if not (is_caught and machine.installed_package):
            failure = SetupFailure("too-late", setting, machine.stack(), startup.started_at, is_caught)
            runtime().trace.setup_failures.append(failure)
        if is_caught:
            machine.throw(error)
        note_failure()
    startup.settings[key] = value
    if machine.journals:  # A loop of unknown length may go on to set it to something else.
        machine.advancing((id(startup), key), lambda: _forget(key))
    _compare_growth()


def _is_importing_a_library() -> bool:
    """An installed module's top level runs when it is first needed, which may be long after its import."""
    frame = current().frame
    while frame.caller is not None:
        frame = frame.caller
    return frame.module.source.installed_in is not None


def _forget(key: Hashable) -> None:
    runtime().startup.settings[key] = NOTHING
    _compare_growth()


def _forget_every_card(setting: str) -> None:
    for card in _cards() or ():
        _forget((setting, card))


def _known(value: Value) -> object:
    return value if type(value) in PRIMITIVES and not is_vague(value) else NOTHING


def _cards() -> tuple[_Card, ...] | None:
    runtime().startup.look_at_cards()
    counts = physical_counts(for_guard=True)
    if None in counts.values():
        return None
    return tuple((kind, index) for kind, count in counts.items() for index in range(count or 0))


def _visible_cards() -> tuple[_Card, ...] | None:
    """In TensorFlow's order, which it compares too."""
    cards = runtime().startup.settings.get(_VISIBLE, _cards())
    return cards if isinstance(cards, tuple) else None


def _compare_growth() -> None:
    """Unless some device is split, the runtime starts only if the visible GPUs agree on memory growth."""
    startup, calls = runtime().startup, runtime().state(_GrowthCalls)
    startup.refusal = None
    if not calls or any((_SPLIT, card) in startup.settings for card in _cards() or ()):
        return
    gpus = [card for card in _visible_cards() or () if card[0] == "GPU"]
    growth = {index: startup.settings.get((_GROWTH, (kind, index))) for kind, index in gpus}
    if len({value for value in growth.values() if value is not NOTHING}) > 1:
        states = (f"GPU:{i} {'unset' if on is None else on}" for i, on in growth.items() if on is not NOTHING)
        startup.refusal = calls[-1]._replace(detail=", ".join(states))


@models("config.experimental.set_memory_growth")
def set_memory_growth(device: Value, enable: Value) -> None:
    if _refuses_device(device, _GROWTH):
        return
    if not isinstance(device, PhysicalDevice):
        _forget_every_card(_GROWTH)
        return
    card = device.device_type, device.index_
    if runtime().startup.settings.get((_SPLIT, card), NOTHING) is not NOTHING:
        _refuse("split-card", _GROWTH)
    elif device.device_type == "CPU":
        _refuse("wrong-type", _GROWTH, "GPU")
    else:
        runtime().state(_GrowthCalls)[:] = [SetupFailure("growth-differs", _GROWTH, current().stack())]
        _set(_GROWTH, _known(enable), card)


@models("config.experimental.get_memory_growth")
def _get_memory_growth(device: Value) -> Value:
    startup, value = runtime().startup, NOTHING
    if isinstance(device, PhysicalDevice) and startup.is_followed:
        value = startup.settings.get((_GROWTH, (device.device_type, device.index_)))
    return Unknown(_GROWTH) if value is NOTHING else value


@models("config.set_visible_devices", "config.experimental.set_visible_devices")
def set_visible_devices(devices: Value, device_type: Value = None) -> None:
    configuration = runtime().state(DeviceConfiguration)
    chosen = list(devices) if isinstance(devices, list) else [devices]
    is_known = all(isinstance(each, Device) for each in chosen) and isinstance(device_type, str | None)
    is_refused = any(_refuses_device(each, _VISIBLE) for each in chosen)
    if is_known and not is_refused and any(device_type not in (None, each.device_type) for each in chosen):
        is_refused = not is_vague(device_type) and _refuse("wrong-type", _VISIBLE, device_type)
    if is_refused or not is_known or is_vague(device_type):
        configuration.is_lost = True
        _forget(_VISIBLE)
        return
    before = _visible_cards()
    runtime().startup.settings[_VISIBLE] = NOTHING if before is None else before
    kept = [card for card in before or () if device_type not in (None, card[0])]
    after = (*kept, *((each.device_type, each.index_) for each in chosen))
    _set(_VISIBLE, NOTHING if before is None and device_type is not None else after)
    for kind in physical_counts() if device_type is None else [device_type]:
        configuration.visible[kind] = [each.index_ for each in chosen if each.device_type == kind]


@models("config.set_logical_device_configuration", "config.experimental.set_virtual_device_configuration")
def set_logical_device_configuration(
    device: Value, logical_devices: Value = None, virtual_devices: Value = None
) -> None:
    """`virtual_devices` is the parameter's older name."""
    parts = virtual_devices if logical_devices is None else logical_devices
    configuration = runtime().state(DeviceConfiguration)
    if _refuses_device(device, _SPLIT) or not isinstance(device, Device):
        configuration.is_lost = True
        _forget_every_card(_SPLIT)
        return
    card = device.device_type, device.index_
    if not isinstance(parts, list | tuple) or is_open(parts):
        configuration.is_lost = True
        _forget((_SPLIT, card))
        return
    limits = [_known(part.memory_limit) if isinstance(part, _Split) else NOTHING for part in parts]
    needs_limit = device.device_type == "GPU"
    if any(limit is not NOTHING and (limit is None) == needs_limit for limit in limits):
        _refuse("memory-limit", _SPLIT, device.device_type)
    else:
        _set(_SPLIT, _split_into(parts), card)
    configuration.splits[card] = len(parts)


def _split_into(parts: list[Value] | tuple[Value, ...]) -> object:
    """What TensorFlow compares. A card's first split is a change whatever the sizes are."""
    return _Parts(
        [tuple(map(_known, part.fields_)) if isinstance(part, _Split) else NOTHING for part in parts]
    )


class _Parts:
    """The parts of a split card. They are equal to others unless they certainly differ."""

    def __init__(self, parts: list[object]) -> None:
        self._parts = [None if not isinstance(part, tuple) or NOTHING in part else part for part in parts]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, _Parts) or len(other._parts) != len(self._parts):
            return False
        return all(None in pair or pair[0] == pair[1] for pair in zip(self._parts, other._parts, strict=True))

    def __hash__(self) -> int:
        return len(self._parts)


@models("config.threading.set_inter_op_parallelism_threads")
def _set_inter_op_threads(num_threads: Value) -> None:
    _set("the number of inter-op threads", _known(num_threads))


@models("config.threading.set_intra_op_parallelism_threads")
def _set_intra_op_threads(num_threads: Value) -> None:
    _set("the number of intra-op threads", _known(num_threads))


def configure_collectives() -> None:
    """What `MultiWorkerMirroredStrategy` does first, if there is a cluster."""
    _set("collective ops", True)
