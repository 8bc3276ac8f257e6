"""`copy`: shallow and deep copies of the program's containers and objects."""

from __future__ import annotations

from collections import Counter, OrderedDict, defaultdict

from placelint.interpreter.modelling import (
    Model,
    Plain,
    Value,
    call,
    current,
    get_attribute,
    is_user_class,
    unknown_from,
)
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.enum import Enum

_CONTAINERS: tuple[Value, ...] = (OrderedDict, defaultdict, Counter, dict, list, set)


def _copy(value: Value, copies: dict[int, Value] | None = None) -> Value:
    """A deep copy if given `copies`, which holds those made so far."""
    machine, kind = current(), type(value)
    machine.spend(1)
    if copies is not None and id(value) in copies:
        return copies[id(value)]
    own_way = getattr(kind, "__copy__" if copies is None else "__deepcopy__", None)
    is_object = isinstance(value, Model | Plain) or is_user_class(kind)
    if own_way is not None and is_object:
        return call(own_way, value, *([] if copies is None else [{}]))
    if isinstance(value, Model):
        return unknown_from("a copy", value)

    def part(item: Value) -> Value:
        return item if copies is None else _copy(item, copies)

    if isinstance(value, tuple):
        return tuple.__new__(kind, map(part, tuple.__iter__(value)))
    base: Value = next((cls for cls in _CONTAINERS if isinstance(value, cls)), object)
    if isinstance(value, type | Enum | str | int | float | Exception) or (base is object and not is_object):
        return value
    copy = machine.created(base.__new__(kind))
    if copies is not None:
        copies[id(value)] = copy
    machine.spend(0 if base is object else base.__len__(value) // 50)
    if base is defaultdict:
        copy.default_factory = value.default_factory
    if issubclass(base, dict):
        for key, item in list(base.items(value)):
            base.__setitem__(copy, key, part(item))
    elif base is not object:
        base.__init__(copy, map(part, base.__iter__(value)))
    if is_object:
        own = object.__getattribute__(value, "__dict__")
        target = machine.created(object.__getattribute__(copy, "__dict__"))
        get_state, set_state = (_users_method(kind, name) for name in ("__getstate__", "__setstate__"))
        if own is value or (get_state is None and set_state is None):
            target.update(copy if own is value else {name: part(item) for name, item in list(own.items())})
            return copy
        state = part(dict(own) if get_state is None else call(get_state, value))
        if set_state is not None and state is not None:
            call(set_state, copy, state)
        elif state is not None:
            call(get_attribute(target, "update"), state)
    return copy


def _users_method(kind: type, name: str) -> Value:
    return next(
        (vars(base)[name] for base in kind.__mro__ if is_user_class(base) and name in vars(base)), None
    )


def copy_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule("copy", {"copy": lambda x: _copy(x), "deepcopy": lambda x, memo=None: _copy(x, {})})
