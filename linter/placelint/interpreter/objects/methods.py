"""Methods of Python's built-in types, made safe for unknown, open and very large values."""

from __future__ import annotations

from placelint.interpreter.objects import attributes, items, operators, strings
from placelint.interpreter.objects.calls import call, fold
from placelint.interpreter.objects.containers import (
    Arguments,
    Keywords,
    attempt,
    collection_method,
    dict_method,
    set_members,
)
from placelint.interpreter.objects.iteration import collect
from placelint.interpreter.state.machine import current
from placelint.interpreter.values import (
    MORE,
    NOTHING,
    PRIMITIVES,
    ModuleName,
    Unknown,
    Value,
    is_user_class,
    is_vague,
    may_equal,
    more,
    unknown_from,
)
from placelint.source import HOLE

_SAFE_SPECIAL_METHODS = frozenset(
    {"__init__", "__new__", "__call__", "__init_subclass__", "__get__", "__set__", "__iter__", "__next__"}
    | {"__len__", "__eq__", "__ne__", "__hash__", "__delitem__", "__reversed__", "__missing__"}
)
_HOLE_PRESERVING = frozenset({"lower", "upper", "strip", "lstrip", "rstrip", "replace", "casefold"})
_PADDING = frozenset({"ljust", "rjust", "center", "zfill", "to_bytes"})


def call_method(guarded: attributes.Guarded, arguments: Arguments, keywords: Keywords) -> Value:
    name, method, receiver = guarded.name, guarded.method, guarded.receiver
    if name == "__new__":
        return _new(method, arguments, keywords)
    if receiver is NOTHING:
        if not arguments or not isinstance(arguments[0], method.__objclass__):
            return unknown_from(name, *arguments)
        receiver, arguments = arguments[0], arguments[1:]
        method = method.__get__(receiver)
    if name.startswith("__") and name != "__init__":
        return _special_method(method, name, receiver, arguments, keywords)
    if isinstance(receiver, (str, bytes)):
        current().spend(len(receiver) // 100)
    if isinstance(receiver, str):
        return _string_method(method, name, receiver, arguments, keywords)
    if isinstance(receiver, dict):
        return dict_method(method, name, receiver, arguments, keywords)
    if isinstance(receiver, list | set | frozenset | tuple):
        return collection_method(method, name, receiver, arguments, keywords)
    if name == "fromkeys":
        value = arguments[1] if len(arguments) > 1 else None
        return call(receiver, [key if key is MORE else (key, value) for key in collect(arguments[0])])
    if isinstance(receiver, bytes) and name in ("expandtabs", "hex", "join", "replace"):
        return Unknown("bytes")
    if isinstance(receiver, range) and not all(type(argument) is int for argument in arguments):
        return Unknown(name)
    if isinstance(receiver, PRIMITIVES):
        return (
            current().vast_value()
            if _pads_too_far(name, arguments, keywords)
            else fold(method, arguments, keywords)
        )
    if name == "__init__" and (not isinstance(receiver, BaseException | property) or keywords):
        return None
    return attempt(method, arguments, keywords)


def _new(method: Value, arguments: Arguments, keywords: Keywords) -> Value:
    cls = arguments[0] if arguments else None
    if not isinstance(cls, type) or not attributes.is_visible(cls):
        return Unknown("a new object")
    if issubclass(cls, type) and len(arguments) == 4 and isinstance(arguments[3], dict):
        namespace = {name: value for name, value in arguments[3].items() if name != "__del__"}
        namespace["__module__"] = ModuleName(namespace.get("__module__", ""))
        return attempt(method, (*arguments[:3], namespace), keywords)
    if issubclass(cls, tuple | frozenset) and len(arguments) > 1:
        return attempt(method, (cls, (collect if issubclass(cls, tuple) else set_members)(arguments[1])), {})
    if issubclass(cls, str | int | float):
        return fold(method, arguments, keywords)
    return attempt(method, (cls,), {})


def _special_method(
    method: Value, name: str, receiver: Value, arguments: Arguments, keywords: Keywords
) -> Value:
    if name == "__setattr__":
        attributes.set_attribute(receiver, *arguments, setter=lambda _, key, value: method(key, value))  # type: ignore[misc]
        return None
    if name == "__getattribute__" and attributes.is_visible(receiver) and type(receiver) is not super:
        if isinstance(receiver, type) and not is_user_class(receiver):
            return Unknown(name)
        with current().expecting(AttributeError):
            return attributes.checked(receiver, arguments[0], fold(method, arguments, keywords))
    if name == "__getitem__":
        return items.get_builtin_item(receiver, *arguments)
    if name == "__setitem__":
        return items.set_builtin_item(receiver, *arguments)
    if name == "__contains__":
        return operators.builtin_contains(receiver, *arguments)
    if name == "__subclasses__" and is_user_class(receiver):
        current().importer.ask_what_was_registered()
        return method()
    if name == "__delattr__" and attributes.is_writable(receiver):
        return attempt(method, arguments, keywords)
    if name == "__call__" and isinstance(receiver, type) and not is_user_class(receiver):
        return call(receiver, *arguments, **keywords)
    if name == "__init_subclass__":
        return None
    if name in ("__eq__", "__ne__", "__hash__", "__delitem__") and is_vague([receiver, arguments]):
        return Unknown(name)
    if name in ("__repr__", "__str__"):
        return HOLE
    return attempt(method, arguments, keywords) if name in _SAFE_SPECIAL_METHODS else Unknown(name)


def _pads_too_far(name: str, arguments: Arguments, keywords: Keywords) -> bool:
    sizes = [size for size in (*arguments, *keywords.values()) if isinstance(size, int)]
    return name in _PADDING and any(size > 1000 for size in sizes)


def _string_method(
    method: Value, name: str, receiver: str, arguments: Arguments, keywords: Keywords
) -> Value:
    if name == "format":
        return strings.format_fields(receiver, arguments, keywords)
    if name == "format_map":
        return strings.format_fields(receiver, (), arguments[0]) if isinstance(arguments[0], dict) else HOLE
    if name == "join":
        parts = [part if isinstance(part, str) else HOLE for part in collect(arguments[0])]
        return strings.join(parts, receiver)
    if name == "__init__":
        return None
    if _pads_too_far(name, arguments, keywords) or name in ("expandtabs", "translate"):
        return HOLE
    if name == "replace" and len(arguments) > 1 and all(isinstance(part, str) for part in arguments[:2]):
        if current().too_large((receiver.count(arguments[0]) + 1) * len(arguments[1])):
            return HOLE
        if HOLE not in arguments[0]:
            return attempt(method, arguments, keywords)
    if name in _HOLE_PRESERVING:
        return HOLE if is_vague(arguments) else attempt(method, arguments, keywords)
    if HOLE not in receiver:
        return fold(method, arguments, keywords)
    if name in ("startswith", "endswith") and len(arguments) == 1 and not is_vague(arguments[0]):
        affixes = arguments[0] if isinstance(arguments[0], tuple) else arguments
        patterns = [affix + HOLE if name == "startswith" else HOLE + affix for affix in affixes]
        if method(*arguments) or not any(may_equal(receiver, pattern) for pattern in patterns):
            return method(*arguments)
    if name == "split" and len(arguments) == 1 and not keywords:
        separator = arguments[0]
        if isinstance(separator, str) and separator and HOLE not in separator:
            *whole_fields, _ = receiver.partition(HOLE)[0].split(separator)
            if whole_fields:
                return [*whole_fields, Unknown("a string that is partly unknown"), more()]
    return Unknown("a string that is partly unknown")
