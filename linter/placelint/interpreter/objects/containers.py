"""Methods of lists, dictionaries and sets, which may be open and may hold unknowns."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence

from placelint.interpreter.objects import attributes, candidates, items, operators
from placelint.interpreter.objects.calls import call
from placelint.interpreter.objects.functions import ANY_KEYWORDS
from placelint.interpreter.objects.generators import Generator
from placelint.interpreter.objects.iteration import collect, unpack
from placelint.interpreter.state import limits
from placelint.interpreter.state.machine import current
from placelint.interpreter.values import (
    MORE,
    NOTHING,
    PRIMITIVES,
    Plain,
    Unknown,
    Value,
    as_key,
    is_open,
    is_unwieldy,
    is_vague,
    more,
    sources_of,
    unknown_from,
)

Arguments = Sequence[Value]
Keywords = Mapping[str, Value]


_RESIZING = frozenset({"append", "extend", "insert", "pop", "remove", "add", "discard", "update"})


def attempt(method: Value, arguments: Arguments, keywords: Keywords) -> Value:
    try:
        return method(*arguments, **keywords)
    except Exception as error:
        return current().fail(error)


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
        attributes.find_attribute(source, "keys")
        if isinstance(source, Unknown) or attributes.is_visible(source)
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


def dict_method(
    method: Value, name: str, receiver: dict[Value, Value], arguments: Arguments, keywords: Keywords
) -> Value:
    if name == "__init__" and hasattr(receiver, "default_factory") and arguments:
        method(arguments[0])
        arguments = arguments[1:]
    if name in ("update", "__init__"):
        update(receiver, arguments, keywords)
        return None
    if name in ("keys", "values", "items"):
        current().importer.ask_what_was_registered(receiver)
        return (_Keys if name == "keys" and not is_open(receiver) else DictView)(receiver, method())
    if name in ("get", "pop", "setdefault") and arguments:
        present = operators.builtin_contains(receiver, arguments[0])
        if isinstance(present, Unknown):
            if not is_vague(arguments[0]):
                current().importer.ask_what_was_registered(receiver)
            found = unknown_from("an entry", arguments[0], receiver, arguments[1:]).part_of(receiver)
            if name == "setdefault":
                items.set_builtin_item(receiver, arguments[0], found)
            return candidates.picked_from_table(found, receiver, arguments[1:2])
        if not present and name != "setdefault" and (name == "get" or len(arguments) > 1):
            return arguments[1] if len(arguments) > 1 else None
        if name == "pop":
            current().resizing(receiver)
        if name == "setdefault" and not present:
            items.set_builtin_item(receiver, arguments[0], arguments[1] if len(arguments) > 1 else None)
    elif name == "copy":
        current().spend(len(receiver) // 20)
        return current().created(method())
    return attempt(method, [as_key(key) for key in arguments[:1]] + list(arguments[1:]), keywords)


class DictView(list[Value], Plain):
    """`keys()`, `values()` or `items()`. It is a list to the models, and is refilled whenever it is read."""

    def __init__(self, mapping: dict[Value, Value], view: Iterable[Value]) -> None:
        self.__mapping, self.__view = mapping, view
        self.__refill()

    def __refill(self) -> None:
        current().spend(dict.__len__(self.__mapping) // 20)
        pairs = zip(self.__mapping, self.__view, strict=False)
        self[:] = [MORE if key is MORE else entry for key, entry in pairs]

    def __iter__(self) -> Iterator[Value]:
        self.__refill()
        return list.__iter__(self)

    def __len__(self) -> int:
        return dict.__len__(self.__mapping)

    def __contains__(self, item: Value) -> Value:
        return operators.builtin_contains(list(self), item)


class _Keys(DictView):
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
    is_a_set = type(iterable) in (set, frozenset)  # Its order cannot show in another, so none is presumed.
    members = list(iterable) if is_a_set else [as_key(item) for item in collect(iterable)]
    machine.spend(len(members) // 8)
    for member in members:
        if type(member) not in PRIMITIVES:
            machine.identity(member)  # Fixes its place in the order of iteration.
    return [*members, more()] if any(map(is_vague, members)) else members


def collection_method(
    method: Value, name: str, receiver: Value, arguments: Arguments, keywords: Keywords
) -> Value:
    machine = current()
    if name in _RESIZING:
        machine.resizing(receiver, by_appending=name == "append")
    pops_known_item = (
        name == "pop" and not arguments and type(receiver) is list and not is_open(receiver[-1:])
    )
    if name == "append" or pops_known_item:
        return attempt(method, arguments, keywords)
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
        if not isinstance(item, Unknown):
            return method(*arguments)
        receiver[:] = [more()]  # It may now be empty, which lets a loop that drains it end.
        return item
    if name in ("index", "count", "remove") and len(arguments) == 1:
        return _search(name, receiver, arguments[0])
    return (
        Unknown(name)
        if name == "index" and is_vague([receiver, arguments])
        else attempt(method, arguments, keywords)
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
        return attempt(set.update, [receiver, set_members(arguments)], {})
    if name == "pop" and receiver:
        item = collect(receiver)[0]
        set.difference_update(receiver, [] if item is MORE else [item])
        return Unknown("an item") if item is MORE else item
    operands = [set_members(arguments if name in ("discard", "remove") else other) for other in arguments]
    if name in ("union", "update", "__init__", "copy", "clear") or not is_vague([receiver, *operands]):
        return attempt(method, arguments if name in ("discard", "remove") else operands, {})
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
