"""What a program asks of an object: `getattr`, `hasattr`, `isinstance` and `issubclass`."""

from __future__ import annotations

from placelint.interpreter.objects import attributes, dispatch
from placelint.interpreter.state.machine import current
from placelint.interpreter.values import (
    NOTHING,
    PRIMITIVES,
    Model,
    Namespace,
    Unknown,
    UnknownBase,
    Value,
    alternatives,
    is_user_class,
    is_vague,
    unknown_from,
)
from placelint.interpreter.values.effects import Effect
from placelint.interpreter.values.origins import Imported


def builtin_getattr(owner: Value, name: Value, default: Value = NOTHING) -> Value:
    if not isinstance(name, str) or is_vague(name):
        found = unknown_from("an attribute with an unknown name", name, owner).part_of(
            owner.among if isinstance(owner, Unknown) else owner
        )
        return dispatch.picked_by_name(found, owner, name, () if default is NOTHING else (default,))
    if default is NOTHING:
        return attributes.get_attribute(owner, name)
    try:
        with current().expecting(AttributeError):
            value = attributes.find_attribute(owner, name)
    except AttributeError:
        return default
    return default if value is NOTHING else value


def has_attribute(owner: Value, name: Value) -> Value:
    if isinstance(owner, Unknown):
        return owner.derive(("hasattr", name if isinstance(name, str) else None))
    absent = object()
    value = builtin_getattr(owner, name, absent)
    if isinstance(value, Unknown) and isinstance(name, str) and attributes.is_uncertain(owner, name):
        return Unknown(f"hasattr {name}")
    is_assigned = (
        isinstance(owner, Model) and isinstance(name, str) and name in getattr(owner, "__dict__", ())
    )
    if (
        isinstance(value, Unknown)
        and (isinstance(owner, Model | Namespace) or is_vague(name))
        and not is_assigned
    ):
        return Unknown(f"hasattr {value.origin}")
    return value is not absent


def is_subclass(cls: Value, candidates: Value, instance: Value = NOTHING) -> Value:
    classes = alternatives(candidates)
    if not isinstance(cls, type):
        return unknown_from("a class test", cls)
    verdict: Value = False
    for candidate in classes:
        if isinstance(candidate, type):
            if isinstance(instance, candidate) if instance is not NOTHING else issubclass(cls, candidate):
                return True
            hidden = (
                issubclass(cls, UnknownBase) and not is_user_class(candidate) and candidate not in PRIMITIVES
            )
        else:
            # Python's own types and fully known classes derive from no library's class, abstract ones aside.
            could_be_any = isinstance(candidate, Unknown) and _may_be_abstract(candidate)
            hidden = could_be_any or issubclass(cls, Model) or not attributes.is_visible(cls)
        if hidden:
            verdict = (
                candidate.derive(("of", cls)) if isinstance(candidate, Unknown) else Unknown("a class test")
            )
    return verdict


def _may_be_abstract(cls: Unknown) -> bool:
    is_named = isinstance(cls.origin, Imported)
    return not is_named or Effect.MAY_BE_ABSTRACT in current().library.effects_of(cls.origin)


def is_instance(value: Value, candidates: Value) -> Value:
    if isinstance(value, Unknown):
        classes = tuple(cls for cls in alternatives(candidates) if isinstance(cls, type | Unknown))
        return object in classes or value.derive(("isinstance", classes))
    return is_subclass(type(value), candidates, value)
