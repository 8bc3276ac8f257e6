"""The protocol buffers that configure a session."""

from __future__ import annotations

from placelint.interpreter.modelling import Model, Unknown, Value, is_open
from placelint.source import HOLE
from placelint.tensorflow.runtime.registry import models

_MESSAGES = ("gpu_options", "graph_options", "experimental", "optimizer_options", "rewrite_options")
_DEFAULTS = {"allow_soft_placement": False, "place_pruned_graph": False, "visible_device_list": ""}


class _Repeated(Model, list[Value]):
    def add(self, **fields: Value) -> Message:
        self.append(Message(**fields))
        return self[-1]  # type: ignore[no-any-return]


@models(
    "compat.v1.ConfigProto", "compat.v1.GPUOptions", "compat.v1.GraphOptions", "compat.v1.OptimizerOptions"
)
class Message(Model):
    """Keeps whatever is set, and knows the defaults of the fields that bear on placement."""

    def __init__(self, **fields: Value) -> None:
        self.is_lost_ = HOLE in fields
        for name, value in fields.items():
            if value is not None:
                is_message = name in _MESSAGES and isinstance(value, dict)
                vars(self)[name] = Message(**value) if is_message else _copied(value)

    def _escape_(self) -> None:
        vars(self).clear()
        self.is_lost_ = True

    def __getattr__(self, name: str) -> Value:
        if name.endswith("_") or (self.is_lost_ and name not in _MESSAGES):
            raise AttributeError(name)
        if name in _DEFAULTS:
            return _DEFAULTS[name]
        if name in _MESSAGES:
            vars(self)[name] = Message(**({HOLE: None} if self.is_lost_ else {}))
        elif name in ("device_count", "device_filters", "virtual_devices"):
            vars(self)[name] = {"device_count": dict, "device_filters": list, "virtual_devices": _Repeated}[
                name
            ]()
        else:
            raise AttributeError(name)
        return vars(self)[name]

    def CopyFrom(self, other: Value) -> None:
        vars(self).clear()
        self.is_lost_ = False
        self.MergeFrom(other)

    def MergeFrom(self, other: Value) -> None:
        if not isinstance(other, Message) or other.is_lost_:
            self._escape_()
        if isinstance(other, Message):
            vars(self).update(
                {name: _copied(value) for name, value in vars(other).items() if name != "is_lost_"}
            )


def _copied(value: Value) -> Value:
    if isinstance(value, Message):
        copy = Message()
        copy.MergeFrom(value)
        return copy
    return type(value)(value) if type(value) in (list, dict, _Repeated) else value


def field(message: Value, path: str) -> Value:
    """The value at a dotted path, which is unknown if the message is."""
    for name in path.split("."):
        is_known = isinstance(message, Message) and (name in vars(message) or not is_open(vars(message)))
        message = getattr(message, name, Unknown(name)) if is_known else Unknown(name)
    return message
