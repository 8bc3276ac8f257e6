"""What can be said of strings and containers that are known only in part."""

from __future__ import annotations

import operator
from itertools import islice, repeat
from types import UnionType
from typing import TYPE_CHECKING

from placelint.interpreter.values.basics import CONTAINERS, Value, active, contents
from placelint.interpreter.values.unknown import MORE, Unknown
from placelint.source import HOLE

if TYPE_CHECKING:
    from placelint.interpreter.state.machine import Machine


_SEQUENCES = (list, tuple)
_MOST_PARTS = 1_000
_LONG = 64


def is_open(container: Value) -> bool:
    """Whether the container may hold more than it shows."""
    if isinstance(container, _SEQUENCES):
        machine = active.machine
        if not machine.has_open_containers:
            return False
        if type(container) in _SEQUENCES and len(container) > _LONG:
            return _is_long_and_open(machine, container)
        return any(map(operator.is_, contents(container), repeat(MORE)))
    if isinstance(container, dict):
        return dict.__contains__(container, MORE)
    return isinstance(container, (set, frozenset)) and MORE in container


def _is_long_and_open(machine: Machine, sequence: Value) -> bool:
    """Looks only at the items added since last time, or indexing a list in a loop would be quadratic."""
    prefixes = machine.closed_prefixes
    checked = prefixes.pop(id(sequence), (None, 0))[1]
    unseen = sequence[checked:] if checked <= len(sequence) else sequence
    machine.spend(len(unseen) // 200)
    if any(map(operator.is_, unseen, repeat(MORE))):
        return True
    prefixes[id(sequence)] = (sequence, len(sequence))
    if len(prefixes) > _LONG:
        del prefixes[next(iter(prefixes))]
    return False


def is_vague(value: Value, depth: int = 5) -> bool:
    """Whether the value is unknown, or a string or container with something unknown in it."""
    if isinstance(value, str):
        return HOLE in value
    if isinstance(value, CONTAINERS):
        items = [*dict.keys(value), *dict.values(value)] if isinstance(value, dict) else contents(value)
        active.machine.spend(len(items) // 8 + (depth < 4))
        if depth == 0:
            return True
        for item in items:
            if HOLE in item if type(item) is str else type(item) is not int and is_vague(item, depth - 1):
                return True
    return isinstance(value, Unknown)


def is_unwieldy(value: Value) -> bool:
    """Whether nested sequences are too deep or too many for Python to hash or compare without harm."""
    if not isinstance(value, _SEQUENCES):
        return False
    pending, seen = [value], 0
    while pending and seen <= _MOST_PARTS:
        parts = contents(pending.pop())
        seen += 1 + len(parts)
        pending += [part for part in islice(parts, _MOST_PARTS) if isinstance(part, _SEQUENCES)]
    active.machine.spend(min(seen, _MOST_PARTS) // 8)
    return seen > _MOST_PARTS


def as_key(value: Value) -> Value:
    """The value, or an Unknown in its place if it is not safe to hash."""
    return Unknown("a very large key") if isinstance(value, tuple) and is_unwieldy(value) else value


def alternatives(classes: Value) -> list[Value]:
    """The members of the nested tuples that `isinstance` and `except` take."""
    if isinstance(classes, UnionType):
        return list(classes.__args__)
    if not isinstance(classes, tuple):
        return [classes]
    if is_unwieldy(classes):
        return [Unknown("very many classes")]
    return [cls for item in classes for cls in alternatives(item)]


def may_equal(first: str, second: str) -> bool:
    """Whether some filling of the holes could make the two strings equal."""
    if HOLE not in first:
        first, second = second, first
    head, tail = first.partition(HOLE)[0], first.rpartition(HOLE)[2]
    if HOLE not in second:
        return (
            second.startswith(head) and second.endswith(tail) and all(p in second for p in first.split(HOLE))
        )
    other_head, other_tail = second.partition(HOLE)[0], second.rpartition(HOLE)[2]
    heads_agree = head.startswith(other_head) or other_head.startswith(head)
    return heads_agree and (tail.endswith(other_tail) or other_tail.endswith(tail))
