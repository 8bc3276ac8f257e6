"""`ConfigProto` and the protocol buffers inside it, which configure a session."""

from __future__ import annotations

from placelint.interpreter.modelling import Model, Unknown, Value, is_open, is_vague
from placelint.source import HOLE
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.state import runtime

_MESSAGES = ("gpu_options", "graph_options", "experimental", "optimizer_options", "rewrite_options")
_DEFAULTS = {"allow_soft_placement": False, "place_pruned_graph": False, "visible_device_list": ""}


class _RepeatedMessages(Model, list[Value]):
    """A repeated field whose items are messages."""

    def add(self, **fields: Value) -> Message:
        added = Message(**fields)
        self.append(added)
        return added


_CONTAINERS = {"device_count": dict, "device_filters": list, "virtual_devices": _RepeatedMessages}


class _Serialized(dict[Unknown, "Message"]):
    """What each message held when the program turned it into bytes or text, by that unknown result."""


@models(
    "compat.v1.ConfigProto", "compat.v1.GPUOptions", "compat.v1.GraphOptions", "compat.v1.OptimizerOptions"
)
class Message(Model):
    """A protocol buffer. It keeps whatever is set, and knows the defaults that bear on placement."""

    def __init__(self, **fields: Value) -> None:
        self.is_lost_ = HOLE in fields  # Any field that is not in sight may have been set.
        for name, value in fields.items():
            if value is not None:
                is_message = name in _MESSAGES and isinstance(value, dict)
                vars(self)[name] = _from_dict(value) if is_message else _copied(value)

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
        elif name in _CONTAINERS:
            vars(self)[name] = _CONTAINERS[name]()
        else:
            raise AttributeError(name)
        return vars(self)[name]

    def Clear(self) -> None:
        vars(self).clear()
        self.is_lost_ = False

    def ClearField(self, field_name: Value) -> None:
        if not isinstance(field_name, str) or is_vague(field_name):
            self._escape_()
        elif not field_name.endswith("_"):
            vars(self).pop(field_name, None)

    def CopyFrom(self, other_msg: Value) -> None:
        if other_msg is not self:
            self.Clear()
            self.MergeFrom(other_msg)

    def MergeFrom(self, other_msg: Value) -> None:
        """A field at its default counts as unset, so merging cannot turn a switch off."""
        if not isinstance(other_msg, Message) or other_msg.is_lost_ or is_open(vars(other_msg)):
            self._escape_()
        for name, value in list(vars(other_msg).items()) if isinstance(other_msg, Message) else ():
            is_default = isinstance(value, int | float | str) and not value
            if isinstance(name, str) and not name.endswith("_") and not is_default:
                self.merge_field_(name, _copied(value))

    def merge_field_(self, name: str, value: Value) -> None:
        """Merges into a message, adds to a map or a repeated field, and replaces anything else."""
        held = getattr(self, name, None)
        if isinstance(held, Message):
            held.MergeFrom(value)
        elif isinstance(held, dict) and isinstance(value, dict):
            held.update(value)
        elif isinstance(held, list) and isinstance(value, list | tuple):
            held.extend(value)
        elif name in _CONTAINERS and isinstance(held, Unknown | None):  # It may hold others already.
            vars(self)[name] = Unknown(f"a config's {name}")
        else:
            vars(self)[name] = value

    def SerializeToString(self, **_: Value) -> Unknown:
        serialized = Unknown("a serialized config")
        runtime().state(_Serialized)[serialized] = _copied(self)
        return serialized

    def MergeFromString(self, serialized: Value) -> Unknown:
        if not isinstance(serialized, bytes) or serialized:
            known = runtime().state(_Serialized)
            self.MergeFrom(known.get(serialized) if isinstance(serialized, Unknown) else None)
        return Unknown("a number of bytes")

    def ParseFromString(self, serialized: Value) -> Unknown:
        self.Clear()
        return self.MergeFromString(serialized)

    @staticmethod
    def FromString(serialized: Value) -> Message:
        parsed = Message()
        parsed.MergeFromString(serialized)
        return parsed


def _from_dict(fields: dict[Value, Value]) -> Message:
    return Message(**{name if isinstance(name, str) else HOLE: value for name, value in fields.items()})


def _copied(value: Value) -> Value:
    if isinstance(value, Message):
        copy = Message()
        copy.MergeFrom(value)
        return copy
    return type(value)(value) if type(value) in _CONTAINERS.values() else value


def field(message: Value, path: str) -> Value:
    """The value at a dotted path, which is unknown if the message is."""
    for name in path.split("."):
        is_known = isinstance(message, Message) and (name in vars(message) or not is_open(vars(message)))
        message = getattr(message, name, Unknown(name)) if is_known else Unknown(name)
    return message
