"""The devices that `tf.config` lists, and the lists that they come in."""

from __future__ import annotations

from placelint.interpreter.modelling import NOTHING, MachineFact, Model, Unknown, Value, current
from placelint.tensorflow.runtime.failures import note_failure
from placelint.tensorflow.runtime.state import runtime
from placelint.trace import DeviceIndex


class Device(Model):
    """A device as `device_lib` lists it: a name and a type."""

    def __init__(self, prefix: str, kind: str, index: int) -> None:
        self.name, self.device_type, self.index_ = f"{prefix}{kind}:{index}", kind, index

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other)["name"] == self.name

    def __hash__(self) -> int:
        return hash(self.name)

    def __getitem__(self, index: Value) -> Value:
        return (self.name, self.device_type)[index]


class PhysicalDevice(Device):
    """`tf.config.PhysicalDevice`: a card, whose name `tf.device` does not take."""

    is_physical_ = True


class LogicalDevice(Device):
    """`tf.config.LogicalDevice`: a device that ops can be placed on."""

    is_logical_ = True


def watch_indices(devices: list[Value], kind: str, most: int | None) -> None:
    """An index into the list asks for a device, as a scope does.

    `most` is the length that no machine under the run's assumptions could exceed, if there is one.
    """
    machine, state = current(), runtime()
    length, listed_at = len(devices), machine.site()

    def item(index: int) -> Value:
        needed, error = max(index + 1, -index), IndexError("list index out of range")
        if len(devices) != length:
            return NOTHING
        if machine.recovers_from(error):
            return machine.throw(error) if needed > length else NOTHING
        present = most if most is not None and needed > max(most, length) else None
        state.trace.device_indices.append(DeviceIndex(machine.stack(), listed_at, kind, needed, present))
        if present is not None:
            note_failure()
        return Unknown(MachineFact("a device")) if needed > length else NOTHING

    state.startup.look_at_cards()
    # A function that nothing calls, for one, may be called only where the devices are there.
    if state.startup.is_followed:
        machine.index_watchers[id(devices)] = item
