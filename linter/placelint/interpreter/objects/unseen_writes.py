"""What code that the analysis cannot see may do to the program's own settings.

What is lost is the plain values, never the objects. Most such calls only read their arguments, and forgetting
them all would hide most findings. So whether one writes is an undecided condition: a finding that needs the
settings to be untouched is a warning, and any other stays an error.
"""

from __future__ import annotations

import inspect
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from placelint.interpreter.state.journal import leave_open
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
    sources_of,
)
from placelint.interpreter.values.effects import Effect
from placelint.interpreter.values.origins import Described
from placelint.source import HOLE

# Such a name only spares asking whether the call writes: nothing can rest on having forgotten.
_SOUNDS_LIKE_A_WRITE = re.compile(r"_*(\w*(merge|overrid|overwrit|populate)|(fill|load|set|update)_|setattr)")
_CAUSE = "a setting that unseen code may have replaced"
_MOST_LOOKED_AT = 200
_MOST_ITEMS_LOOKED_AT = 16  # Those of a long list are alike.


def allow_for_call(callee: Unknown, arguments: Sequence[Value], keywords: Mapping[str, Value]) -> None:
    machine = current()
    machine.unseen_calls += 1
    effects = machine.library.effects_of(callee.origin)
    if Effect.ASKS_THE_MACHINE in effects:
        machine.probes += 1
    if "namespace" in keywords:
        forget_settings(keywords["namespace"])
    if Effect.SHUFFLES in effects:
        for argument in arguments[:1]:
            _forget_order(argument)
            if isinstance(argument, Model):
                type(argument)._escape_(argument)
    given = [*arguments, *keywords.values()]
    if Effect.WRITES_ARGUMENTS not in effects and Effect.MAY_WRITE_ARGUMENTS not in effects:
        # Even a library that writes nothing calls the methods that a subclass of its own class overrides.
        _may_write(callee, filter(_extends_unseen_class, given))
        return
    if Effect.WRITES_ARGUMENTS in effects or _SOUNDS_LIKE_A_WRITE.match(callee.origin.last_name):
        for argument in given:
            forget_settings(argument)
    _may_write(callee, (callee.receiver, *given))


def _extends_unseen_class(value: Value) -> bool:
    return isinstance(value, UnknownBase) and is_user_class(type(value))


def _may_write(callee: Unknown, given: Iterable[Value]) -> None:
    exposed = [value for value in given if _shows_settings(value)]
    if exposed and current().decide(callee.derive("writes", Described("whether this call writes")), False):
        for value in exposed:
            forget_settings(value)
            _forget_order(value)


def _shows_settings(value: Value, depth: int = 3) -> bool:
    """Whether there is a known plain value in it that a call could replace."""
    if type(value) in PRIMITIVES:
        return False
    current().spend(1)
    if type(value) in (list, tuple):
        return any(
            (type(item) is str and type(value) is list) or (depth and _shows_settings(item, depth - 1))
            for item in value[:_MOST_ITEMS_LOOKED_AT]
        )
    if isinstance(value, Unknown):
        parts = value.derived
    elif isinstance(value, dict):
        if dict.__len__(value) == 0:
            return True  # That it lacks a key is a setting too.
        parts = value
    elif isinstance(value, type):
        bodies = map(vars, filter(is_user_class, value.__mro__))
        return any(is_setting(body[name]) for body in bodies for name in body if not name.startswith("__"))
    elif _holds_settings(value):
        if _shows_settings(type(value)):
            return True
        parts = object.__getattribute__(value, "__dict__")
    else:
        return False
    return any(
        is_setting(part) or (depth and not isinstance(part, Unknown) and _shows_settings(part, depth - 1))
        for part in islice(dict.values(parts), _MOST_LOOKED_AT)
    )


def _forget_order(items: Value) -> None:
    if type(items) is list:
        current().closed_prefixes.pop(id(items), None)
        current().spend(len(items) // 20)
        sources = sources_of(items)
        items[:] = [item if item is MORE else Unknown("an item", sources) for item in items]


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
            leave_open(owner, _CAUSE)
    elif type(owner) in (list, tuple):
        current().spend(len(owner) // 4)
        for item in owner if depth else ():
            forget_settings(item, only, depth - 1)
    elif _holds_settings(owner):
        forget_settings(object.__getattribute__(owner, "__dict__"), only, depth)


def allow_for_write(target: Unknown, key: Value) -> None:
    """The program wrote to an unknown, which may be a part of one of its own containers."""
    if isinstance(key, str) or type(key) not in PRIMITIVES:
        current().library.write_unknown(key if isinstance(key, str) and HOLE not in key else None)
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


def _forget_class_settings(cls: type) -> None:
    if not is_user_class(cls):
        return
    for base in filter(is_user_class, cls.__mro__):
        current().spend(len(vars(base)) // 4)
        for name in list(vars(base)):
            if not name.startswith("__") and is_setting(inspect.getattr_static(cls, name)):
                type.__setattr__(cls, name, Unknown(_CAUSE))
    type.__setattr__(cls, HOLE, None)  # Marks it as one that may have any other attribute.
