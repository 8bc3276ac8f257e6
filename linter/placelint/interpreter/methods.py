"""Methods of Python's built-in types, made safe for unknown, open and very large values."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence

from placelint.interpreter import access, items, limits, operators, text
from placelint.interpreter.calls import call, fold
from placelint.interpreter.functions import ANY_KEYWORDS
from placelint.interpreter.generators import Generator
from placelint.interpreter.iteration import collect, unpack
from placelint.interpreter.machine import current
from placelint.interpreter.values import (
    MORE,
    NOTHING,
    PRIMITIVES,
    ModuleName,
    Plain,
    Unknown,
    Value,
    as_key,
    is_open,
    is_unwieldy,
    is_user_class,
    is_vague,
    more,
    sources_of,
    unknown_from,
)
from placelint.source import HOLE

Arguments = Sequence[Value]
Keywords = Mapping[str, Value]

_SAFE_SPECIAL_METHODS = frozenset(
    {"__init__", "__new__", "__call__", "__init_subclass__", "__get__", "__set__", "__iter__", "__next__"}
    | {"__len__", "__eq__", "__ne__", "__hash__", "__delitem__", "__reversed__", "__missing__"}
)
_HOLE_PRESERVING = frozenset({"lower", "upper", "strip", "lstrip", "rstrip", "replace", "casefold"})
_PADDING = frozenset({"ljust", "rjust", "center", "zfill", "to_bytes"})
_RESIZING = frozenset({"append", "extend", "insert", "pop", "remove", "add", "discard", "update"})


def call_method(guarded: access.Guarded, arguments: Arguments, keywords: Keywords) -> Value:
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
        return _dict_method(method, name, receiver, arguments, keywords)
    if isinstance(receiver, list | set | frozenset | tuple):
        return _collection_method(method, name, receiver, arguments, keywords)
    if name == "fromkeys":
        value = arguments[1] if len(arguments) > 1 else None
        return call(receiver, [key if key is MORE else (key, value) for key in collect(arguments[0])])
    if isinstance(receiver, bytes) and name in ("expandtabs", "hex", "join", "replace"):
        return Unknown("bytes")
    if isinstance(receiver, range) and not all(type(argument) is int for argument in arguments):
        return Unknown(name)
    if isinstance(receiver, PRIMITIVES):
        return (
            Unknown("a very large value")
            if _pads_too_far(name, arguments, keywords)
            else fold(method, arguments, keywords)
        )
    if name == "__init__" and (not isinstance(receiver, BaseException | property) or keywords):
        return None
    return _run(method, arguments, keywords)


def _run(method: Value, arguments: Arguments, keywords: Keywords) -> Value:
    try:
        return method(*arguments, **keywords)
    except Exception as error:
        return current().fail(error)


def _new(method: Value, arguments: Arguments, keywords: Keywords) -> Value:
    cls = arguments[0] if arguments else None
    if not isinstance(cls, type) or not access.is_visible_class(cls):
        return Unknown("a new object")
    if issubclass(cls, type) and len(arguments) == 4 and isinstance(arguments[3], dict):
        namespace = {name: value for name, value in arguments[3].items() if name != "__del__"}
        namespace["__module__"] = ModuleName(namespace.get("__module__", ""))
        return _run(method, (*arguments[:3], namespace), keywords)
    if issubclass(cls, tuple | frozenset) and len(arguments) > 1:
        return _run(method, (cls, (collect if issubclass(cls, tuple) else set_members)(arguments[1])), {})
    if issubclass(cls, str | int | float):
        return fold(method, arguments, keywords)
    return _run(method, (cls,), {})


def _special_method(
    method: Value, name: str, receiver: Value, arguments: Arguments, keywords: Keywords
) -> Value:
    if name == "__setattr__":
        access.set_attribute(receiver, *arguments, setter=lambda _, key, value: method(key, value))  # type: ignore[misc]
        return None
    if name == "__getattribute__" and access.is_visible(receiver) and type(receiver) is not super:
        if isinstance(receiver, type) and not is_user_class(receiver):
            return Unknown(name)
        with current().expecting(AttributeError):
            return access.checked(receiver, arguments[0], fold(method, arguments, keywords))
    if name == "__getitem__":
        return items.get_builtin_item(receiver, *arguments)
    if name == "__setitem__":
        return items.set_builtin_item(receiver, *arguments)
    if name == "__contains__":
        return operators.builtin_contains(receiver, *arguments)
    if name == "__subclasses__" and is_user_class(receiver):
        return method()
    if name == "__delattr__" and access.is_writable(receiver):
        return _run(method, arguments, keywords)
    if name == "__call__" and isinstance(receiver, type) and not is_user_class(receiver):
        return call(receiver, *arguments, **keywords)
    if name == "__init_subclass__":
        return None
    if name in ("__eq__", "__ne__", "__hash__", "__delitem__") and is_vague([receiver, arguments]):
        return Unknown(name)
    if name in ("__repr__", "__str__"):
        return HOLE
    return _run(method, arguments, keywords) if name in _SAFE_SPECIAL_METHODS else Unknown(name)


def _pads_too_far(name: str, arguments: Arguments, keywords: Keywords) -> bool:
    sizes = [size for size in (*arguments, *keywords.values()) if isinstance(size, int)]
    return name in _PADDING and any(size > 1000 for size in sizes)


def _string_method(
    method: Value, name: str, receiver: str, arguments: Arguments, keywords: Keywords
) -> Value:
    if name == "format":
        return text.format_fields(receiver, arguments, keywords)
    if name == "format_map":
        return text.format_fields(receiver, (), arguments[0]) if isinstance(arguments[0], dict) else HOLE
    if name == "join":
        parts = [part if isinstance(part, str) else HOLE for part in collect(arguments[0])]
        return text.join(parts, receiver)
    if name == "__init__":
        return None
    if _pads_too_far(name, arguments, keywords) or name in ("expandtabs", "translate"):
        return HOLE
    if name == "replace" and len(arguments) > 1 and all(isinstance(part, str) for part in arguments[:2]):
        if current().too_large((receiver.count(arguments[0]) + 1) * len(arguments[1])):
            return HOLE
        if HOLE not in arguments[0]:
            return _run(method, arguments, keywords)
    if name in _HOLE_PRESERVING:
        return HOLE if is_vague(arguments) else _run(method, arguments, keywords)
    if HOLE not in receiver:
        return fold(method, arguments, keywords)
    if name in ("startswith", "endswith") and len(arguments) == 1 and not is_vague(arguments[0]):
        affixes = arguments[0] if isinstance(arguments[0], tuple) else arguments
        patterns = [affix + HOLE if name == "startswith" else HOLE + affix for affix in affixes]
        if method(*arguments) or not any(text.may_equal(receiver, pattern) for pattern in patterns):
            return method(*arguments)
    return Unknown("a string that is partly unknown")


def entries(source: Value) -> list[tuple[Value, Value]]:
    """The pairs that `dict(source)` would hold, with a MORE key if there may be others."""
    if isinstance(source, dict):
        current().spend(len(source) // 4)
        return (
            list(dict.items(source))
            if type(source) is dict
            else [(k, dict.get(source, k)) for k in collect(source)]
        )
    keys = (
        access.find_attribute(source, "keys")
        if isinstance(source, Unknown) or access.is_visible(source)
        else NOTHING
    )
    if isinstance(keys, Unknown) and not isinstance(source, Generator):
        return [(more(), unknown_from("an entry", source))]
    if keys is not NOTHING and not isinstance(keys, Unknown):
        return [(key, items.get_item(source, key)) for key in collect(call(keys))]
    return [(MORE, MORE) if pair is MORE else tuple(unpack(pair, 2)) for pair in collect(source)]


def update(mapping: dict[Value, Value], arguments: Arguments, keywords: Keywords) -> dict[Value, Value]:
    pairs = [pair for source in arguments for pair in entries(source)]
    pairs += [(more() if name == ANY_KEYWORDS else name, value) for name, value in keywords.items()]
    # Unknown keys go first: they may overwrite what was there, but not the known keys that come with them.
    for key, value in sorted(pairs, key=lambda pair: not isinstance(pair[0], Unknown)):
        items.set_builtin_item(mapping, key, value)
    return mapping


def _dict_method(
    method: Value, name: str, receiver: dict[Value, Value], arguments: Arguments, keywords: Keywords
) -> Value:
    if name == "__init__" and hasattr(receiver, "default_factory") and arguments:
        method(arguments[0])
        arguments = arguments[1:]
    if name in ("update", "__init__"):
        update(receiver, arguments, keywords)
        return None
    if name in ("keys", "values", "items"):
        current().spend(len(receiver) // 20)
        if name == "keys" and not is_open(receiver):
            return _Keys(method())
        return [MORE if key is MORE else entry for key, entry in zip(receiver, method(), strict=False)]
    if name in ("get", "pop", "setdefault") and arguments:
        present = operators.builtin_contains(receiver, arguments[0])
        if isinstance(present, Unknown):
            found = unknown_from("an entry", arguments[0], receiver, arguments[1:])
            if name == "setdefault":
                items.set_builtin_item(receiver, arguments[0], found)
            return found
        if not present and name != "setdefault":
            return (
                arguments[1]
                if len(arguments) > 1
                else None
                if name == "get"
                else current().fail(KeyError(arguments[0]))
            )
        if name == "pop":
            current().resizing(receiver)
        if name == "setdefault" and not present:
            items.set_builtin_item(receiver, arguments[0], arguments[1] if len(arguments) > 1 else None)
    elif name == "copy":
        current().spend(len(receiver) // 20)
        return current().created(method())
    return _run(method, [as_key(key) for key in arguments[:1]] + list(arguments[1:]), keywords)


class _Keys(list[Value], Plain):
    """A dictionary's keys: ordered like a list, and combined like a set."""

    def __eq__(self, other: Value) -> Value:
        return operators.equal(set(self), set(set_members(other)))

    def __le__(self, other: Value) -> Value:
        return operators.compare("<=", set(self), set(set_members(other)))

    def __ge__(self, other: Value) -> Value:
        return operators.compare(">=", set(self), set(set_members(other)))

    def __and__(self, other: Value) -> Value:
        return operators.binary("&", set(self), set(set_members(other)))

    def __or__(self, other: Value) -> Value:
        return operators.binary("|", set(self), set(set_members(other)))

    def __sub__(self, other: Value) -> Value:
        return operators.binary("-", set(self), set(set_members(other)))


def set_members(iterable: Value) -> list[Value]:
    """The items, ready to go into a set, which is open if they cannot all be told apart."""
    machine = current()
    members = [as_key(item) for item in collect(iterable)]
    machine.spend(len(members) // 8)
    for member in members:
        if type(member) not in PRIMITIVES:
            machine.identity(member)  # Fixes its place in the order of iteration.
    return [*members, more()] if any(map(is_vague, members)) else members


def _collection_method(
    method: Value, name: str, receiver: Value, arguments: Arguments, keywords: Keywords
) -> Value:
    machine = current()
    if name in _RESIZING:
        machine.resizing(receiver, by_appending=name == "append")
    pops_known_item = (
        name == "pop" and not arguments and type(receiver) is list and not is_open(receiver[-1:])
    )
    if name == "append" or pops_known_item:
        return _run(method, arguments, keywords)
    machine.spend(0 if name in ("add", "discard", "extend") else len(receiver) // 100)
    machine.closed_prefixes.pop(id(receiver), None)
    if isinstance(receiver, set | frozenset):
        return _set_method(method, name, receiver, arguments)
    if name == "sort":
        receiver[:] = sort(list(receiver), **keywords)
        return None
    if name == "__init__" and isinstance(receiver, tuple):
        return None
    if name in ("extend", "__init__"):
        arguments = [collect(argument) for argument in arguments]
        if machine.too_large(sum(map(len, arguments))) or len(receiver) > limits.VALUE_SIZE:
            arguments = [[more()]]
    if (
        isinstance(receiver, list)
        and name in ("pop", "remove", "insert")
        and arguments
        and is_vague(arguments[0])
    ):
        receiver[:] = [Unknown("an item", sources_of(receiver)), more()]
        return receiver[0] if name == "pop" else None
    if name == "pop" and isinstance(receiver, list) and is_open(receiver):
        item = items.get_builtin_item(receiver, arguments[0] if arguments else -1)
        return item if isinstance(item, Unknown) else method(*arguments)
    if name in ("index", "count", "remove") and len(arguments) == 1:
        return _search(name, receiver, arguments[0])
    return (
        Unknown(name)
        if name == "index" and is_vague([receiver, arguments])
        else _run(method, arguments, keywords)
    )


def _search(name: str, sequence: Value, item: Value) -> Value:
    """`index`, `count` or `remove`."""
    current().spend(len(sequence) // 8)
    found = 0
    for position, candidate in enumerate(collect(sequence)):
        verdict = operators.same_item(item, candidate)
        if isinstance(verdict, Unknown):
            if name == "remove":
                list.__init__(sequence, [Unknown("an item", sources_of(sequence)), more()])
            return None if name == "remove" else unknown_from(name, item)
        if verdict and name != "count":
            return position if name == "index" else list.__delitem__(sequence, position)
        found += verdict
    return found if name == "count" else current().fail(ValueError("the item is absent"))


def _set_method(method: Value, name: str, receiver: Value, arguments: Arguments) -> Value:
    if name == "__init__" and isinstance(receiver, frozenset):
        return None
    if name == "add" and len(arguments) == 1:
        return _run(set.update, [receiver, set_members(arguments)], {})
    if name == "pop" and receiver:
        item = collect(receiver)[0]
        set.difference_update(receiver, [] if item is MORE else [item])
        return Unknown("an item") if item is MORE else item
    operands = [set_members(arguments if name in ("discard", "remove") else other) for other in arguments]
    if name in ("union", "update", "__init__", "copy", "clear") or not is_vague([receiver, *operands]):
        return _run(method, arguments if name in ("discard", "remove") else operands, {})
    if name in ("discard", "remove") or name.endswith("_update"):
        set.__init__(receiver, [Unknown("an item", sources_of(receiver)), more()])
        return None
    return Unknown(name, sources_of(receiver))


def sort(values: list[Value], key: Value = None, reverse: Value = False) -> list[Value]:
    """The values in order. If the order is unknown, so is every item."""
    known = [value for value in values if value is not MORE]
    keys = known if key is None else [call(key, value) for value in known]
    current().spend(len(known) // 4)
    heads = [item[0] if isinstance(item, tuple) and item else item for item in keys]
    if len(known) > 1 and (is_vague(heads) or any(map(is_unwieldy, keys)) or isinstance(reverse, Unknown)):
        return [Unknown("an item in unknown order", sources_of(known)), more()]
    try:
        order = sorted(zip(keys, known, strict=True), key=operator.itemgetter(0), reverse=bool(reverse))
    except TypeError as error:
        return [current().fail(error), more()]
    return [value for _, value in order] + [MORE] * (len(known) < len(values))
