"""What code that the analysis cannot see may do to the program's own settings.

Most such calls only read their arguments, and forgetting them all would hide most findings. So a call is
taken to write only if its name says so, and what is lost is the plain values, never the objects.
"""

from __future__ import annotations

import inspect
import re
from collections import OrderedDict
from collections.abc import Mapping, Sequence

from placelint.interpreter.state.machine import current
from placelint.interpreter.values import (
    MORE,
    NOTHING,
    PRIMITIVES,
    Model,
    Plain,
    Unknown,
    UnknownBase,
    Value,
    is_open,
    is_user_class,
    is_vague,
    more,
    sources_of,
)
from placelint.source import HOLE

_WRITES_ITS_ARGUMENTS = re.compile(
    r"_*(\w*(merge|overrid|overwrit|populate)|(fill|load|set|update)_|setattr)"
)
_ASKS_THE_MACHINE = re.compile(r"(subprocess|ctypes|pynvml|nvidia_smi|GPUtil)\.|os\.popen")
_CAUSE = "a setting that unseen code may have replaced"


def allow_for_call(callee: Unknown, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> None:
    machine = current()
    machine.unseen_calls += 1
    if _ASKS_THE_MACHINE.match(callee.cause):
        machine.probes += 1
    if "namespace" in keywords:
        forget_settings(keywords["namespace"])
    if not arguments:
        return
    name = callee.cause.rpartition(".")[2]
    if _WRITES_ITS_ARGUMENTS.match(name):
        for argument in arguments:
            forget_settings(argument)
    elif name == "shuffle" and type(arguments[0]) is list:
        machine.closed_prefixes.pop(id(arguments[0]), None)
        machine.spend(len(arguments[0]) // 20)
        sources = sources_of(arguments[0])
        list.__init__(
            arguments[0], [item if item is MORE else Unknown("an item", sources) for item in arguments[0]]
        )


def is_setting(value: Value) -> bool:
    """Whether it is the kind of value that a configuration file holds."""
    if type(value) in (list, tuple):
        return all(type(item) in PRIMITIVES for item in value[:16])
    return type(value) in PRIMITIVES


def forget_settings(owner: Value, only: Value = NOTHING, depth: int = 3) -> None:
    """Makes unknown the plain values in a dictionary, object or class, and in those that it holds."""
    if isinstance(owner, Unknown):
        if only is NOTHING:
            owner.forget_stored()
    elif isinstance(owner, type):
        _forget_class_settings(owner)
    elif isinstance(owner, dict):
        current().spend(1 + dict.__len__(owner) // 4)
        for key, value in list(dict.items(owner)):
            if not is_setting(value):
                if depth:
                    forget_settings(value, only, depth - 1)
            elif _may_be_written(key, only):
                dict.__setitem__(owner, key, Unknown(_CAUSE))
        if only is NOTHING and not is_open(owner):
            _leave_open(owner)
    elif _holds_settings(owner):
        forget_settings(object.__getattribute__(owner, "__dict__"), only, depth)


def allow_for_write(target: Unknown, key: Value) -> None:
    """The program wrote to an unknown, which may be a part of one of its own containers."""
    if target.among is not None:
        forget_settings(target.among, key if type(key) in PRIMITIVES and not is_vague(key) else NOTHING)


def _may_be_written(key: Value, only: Value) -> bool:
    if only is NOTHING:
        return not (isinstance(key, str) and key.startswith("__"))
    return type(key) is type(only) and bool(key == only)


def _holds_settings(owner: Value) -> bool:
    if isinstance(owner, Model):
        return isinstance(owner, UnknownBase)
    return isinstance(owner, Plain) or is_user_class(type(owner))


def _leave_open(mapping: dict[Value, Value]) -> None:
    store: Value = OrderedDict if isinstance(mapping, OrderedDict) else dict
    store.__setitem__(mapping, more(), Unknown(_CAUSE))


def _forget_class_settings(cls: type) -> None:
    if not is_user_class(cls):
        return
    for base in filter(is_user_class, cls.__mro__):
        current().spend(len(vars(base)) // 4)
        for name in list(vars(base)):
            if not name.startswith("__") and is_setting(inspect.getattr_static(cls, name)):
                type.__setattr__(cls, name, Unknown(_CAUSE))
    type.__setattr__(cls, HOLE, None)  # Marks it as one that may have any other attribute.
