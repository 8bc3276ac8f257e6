"""Iterating over any value, within the budget."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import count as count_up

from placelint.interpreter.state import limits
from placelint.interpreter.state.machine import current
from placelint.interpreter.values import (
    MORE,
    PRIMITIVES,
    Model,
    Unknown,
    Value,
    is_user_class,
    more,
    sources_of,
)
from placelint.source import HOLE

_SMALLEST_HASH_TABLE = 8


def iterate(iterable: Value) -> Iterator[Value]:
    """The items, with MORE wherever an unknown number of others may come."""
    kind = type(iterable)
    if kind is list or kind is tuple or kind is range:
        return iter(iterable)  # type: ignore[no-any-return]
    if kind is dict:
        current().spend(len(iterable) // 50)
        return iter(list(iterable))
    if kind is set or kind is frozenset:
        current().spend(len(iterable) // 8)
        return iter(_in_some_order(iterable))
    if isinstance(iterable, str) and HOLE in iterable:
        return iter(Unknown("a character"))
    if is_user_class(kind) and not hasattr(kind, "__iter__") and hasattr(kind, "__getitem__"):
        return _by_index(iterable)
    try:
        return _guarded(iter(iterable))
    except Exception as error:
        if not isinstance(iterable, Model):
            current().fail(error)
        return iter(Unknown(kind.__name__, sources_of([iterable])))


def _by_index(sequence: Value) -> Iterator[Value]:
    """Iteration over an object that has only `__getitem__`, which ends with an IndexError."""
    for index in count_up():
        try:
            with current().expecting(IndexError, StopIteration):
                item = sequence[index]
        except (IndexError, StopIteration):
            return
        yield item
        if isinstance(item, Unknown):
            yield more()
            return


def _guarded(iterator: Iterator[Value]) -> Iterator[Value]:
    machine = current()
    while machine.depth < limits.CALL_DEPTH:
        machine.depth += 1  # Iterators nest as calls do.
        try:
            item = next(iterator)
        except StopIteration:
            return
        except Exception as error:
            machine.fail(error)
            break
        finally:
            machine.depth -= 1
        yield item
    else:
        machine.hit_limit("iterators are nested too deeply")
    yield more()


def metered(items: Iterable[Value]) -> Iterator[Value]:
    """The items, at the cost of a step each."""
    machine = current()
    for item in items:
        machine.spend(1)
        yield item


def _in_some_order(members: set[Value] | frozenset[Value]) -> list[Value]:
    """No error may rest on the order of a set, except that of small numbers, which is always the same."""
    ordered = sorted(members, key=_stable_order)
    if len(ordered) < 2 or all(type(item) is int and 0 <= item < _SMALLEST_HASH_TABLE for item in ordered):
        return ordered
    machine = current()
    if machine.presume(machine.site(), "the set in `{}` has one of its possible orders"):
        return ordered
    return [item for item in reversed(ordered) if item is not MORE] + [MORE] * (ordered[-1] is MORE)


def _stable_order(item: Value) -> tuple[int, Value]:
    """Python's order for a set depends on hashes and addresses, and results must not."""
    if type(item) in (int, float):
        return 0, item
    if type(item) in PRIMITIVES:
        return 1, repr(item)
    if item is MORE:
        return 3, ""
    return 2, current().identity(item)


def collect(iterable: Value) -> list[Value]:
    """The items as a list, which is cut short and left open if there are too many."""
    machine = current()
    if type(iterable) in (list, tuple):
        machine.spend(len(iterable) // 50)
        return list(iterable)
    if type(iterable) is range and iterable[limits.VALUE_SIZE :]:
        return [iterable[0], more()]
    items: list[Value] = []
    steps_before = machine.steps_left
    for item in iterate(iterable):
        items.append(item)
        if len(items) % 16 == 0:
            machine.spend(2)
            endless = len(items) > limits.VALUE_SIZE
            if endless or (
                isinstance(item, Unknown) and steps_before - machine.steps_left > limits.IDLE_STEPS
            ):
                return [*items[:16], more()]
    return items


def unpack(value: Value, count: int, star: int | None = None) -> list[Value]:
    """The values for `count` targets, of which the one at `star` takes the rest as a list."""
    if isinstance(value, Unknown):
        return [value.derive_item(("[]", index)) for index in range(count)]
    items = collect(value)
    known = next((index for index, item in enumerate(items) if item is MORE), None)
    if known is None:
        if star is None and len(items) == count:
            return items
        if star is not None and len(items) >= count - 1:
            end = len(items) - (count - 1 - star)
            return [*items[:star], items[star:end], *items[end:]]
        current().fail(ValueError("wrong number of values to unpack"))
        known = 0
    sure = items[: min(known, count if star is None else star)]
    return sure + [Unknown("an unpacked item", sources_of(items)) for _ in range(count - len(sure))]
