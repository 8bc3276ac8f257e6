"""The built-in functions that consume iterables. Each carries MORE through."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import count

from placelint.interpreter.objects import operators
from placelint.interpreter.objects.attributes import is_visible
from placelint.interpreter.objects.calls import apply, call
from placelint.interpreter.objects.containers import sort
from placelint.interpreter.objects.generators import Generator
from placelint.interpreter.objects.iteration import collect, iterate
from placelint.interpreter.objects.loops import run_loop
from placelint.interpreter.state.machine import current
from placelint.interpreter.values import (
    MORE,
    NOTHING,
    Model,
    Unknown,
    Value,
    is_open,
    is_vague,
    may_describe_machine,
    unknown_from,
)

_SIZED = (list, tuple, range, dict, set)
_FEW = 1_000


def length(value: Value) -> Value:
    if isinstance(value, Unknown):
        return value.derive_number("len")
    if is_open(value) or (isinstance(value, str) and is_vague(value)):
        return Unknown("the length of an open container").derive_number("len")
    measure = getattr(type(value), "__len__", None) if is_visible(value) else None
    if measure is None:
        return (
            unknown_from("a length", value)
            if isinstance(value, Model)
            else current().fail(TypeError("no len()"))
        )
    try:
        return measure(value)
    except Exception as error:
        return current().fail(error)


def _zip(*iterables: Value, strict: Value = False) -> Iterator[Value]:
    if any(iterable is MORE for iterable in iterables):
        return (
            row if row is MORE else (*row, MORE) for row in _zip(*(i for i in iterables if i is not MORE))
        )
    has_known_length = any(isinstance(each, _SIZED) and not is_open(each) for each in iterables)
    machine = current()
    is_uncertain = any(isinstance(each, Unknown) or is_open(each) for each in iterables)
    is_presumed = has_known_length and is_uncertain and strict is not True
    if is_presumed and not machine.presume(machine.site(), "the unknown side of `{}` is long enough"):
        # Only the items in sight are left, and data has at least one.
        return zip(*map(_shortest, iterables), strict=False)
    return _zip_rows([iterate(iterable) for iterable in iterables], has_known_length)


def _shortest(iterable: Value) -> Iterator[Value]:
    if isinstance(iterable, Unknown) and may_describe_machine(iterable):
        return iter(())
    return (item for item in iterate(iterable) if item is not MORE)


def _zip_rows(iterators: list[Iterator[Value]], has_known_length: bool) -> Iterator[Value]:
    """Once past its known items, an open iterable is taken to be as long as one whose length is known."""
    is_past = [False] * len(iterators)
    while iterators:
        current().spend(1 + len(iterators) // 4)
        row = []
        for position, iterator in enumerate(iterators):
            item = MORE if is_past[position] else next(iterator, NOTHING)
            if item is NOTHING:
                return
            is_past[position] = item is MORE
            row.append(Unknown("an item") if item is MORE else item)
        if any(is_past) and not has_known_length:
            yield MORE
            return
        yield tuple(row)


def _lazy_unless_open(function: Callable[..., Iterator[Value]]) -> Callable[..., Value]:
    """A loop can see at once that a list is open, and so needs only one pass."""

    def run(*arguments: Value, **keywords: Value) -> Value:
        items = function(*arguments, **keywords)
        is_uncertain = any(isinstance(each, Unknown) or is_open(each) for each in arguments)
        is_lazy = any(isinstance(each, range) and each[_FEW:] for each in arguments)
        return collect(items) if is_uncertain and not is_lazy else items

    return run


def _enumerate(iterable: Value, start: Value = 0) -> Iterator[Value]:
    positions: Iterator[Value] = (
        count(start) if isinstance(start, int) else iter(lambda: Unknown("an index"), None)
    )
    if isinstance(iterable, Unknown):
        positions = iter(lambda: Unknown("an index"), None)
    for item in iterate(iterable):
        if item is MORE:
            positions = iter(lambda: Unknown("an index"), None)
        yield MORE if item is MORE else (next(positions), item)


def _map(function: Value, *iterables: Value) -> Iterator[Value]:
    return (MORE if row is MORE else apply(function, row, {}) for row in _zip(*iterables))


def _filter(function: Value, iterable: Value) -> Iterator[Value]:
    return (
        item
        for item in iterate(iterable)
        if item is MORE or operators.holds(item if function is None else call(function, item))
    )


def _iter(source: Value, sentinel: Value = NOTHING) -> Value:
    if isinstance(source, Unknown) or sentinel is not NOTHING:
        return unknown_from("an iterator", source)
    if isinstance(source, Model) and hasattr(type(source), "__iter__"):
        return type(source).__iter__(source)  # type: ignore[attr-defined]
    return iterate(source)


def _next(iterator: Value, default: Value = NOTHING) -> Value:
    machine = current()
    if not hasattr(type(iterator), "__next__") or id(iterator) in machine.lost_iterators:
        return unknown_from("the next item", iterator)
    if machine.journals and (isinstance(iterator, Generator) or not is_visible(iterator)):
        machine.advancing(id(iterator), lambda: machine.lost_iterators.update({id(iterator): iterator}))
    try:
        item = next(iterator)
    except StopIteration as stop:
        if isinstance(iterator, Generator) and iterator._is_open_():
            return Unknown("the next item")
        return current().fail(stop) if default is NOTHING else default
    return Unknown("the next item") if item is MORE else item


def _reversed(sequence: Value) -> Value:
    if isinstance(sequence, range):
        return iter(sequence[::-1])
    if is_open(sequence) and isinstance(sequence, list | tuple):
        return collect(sequence)[::-1]
    return (
        unknown_from("a sequence", sequence)
        if isinstance(sequence, Unknown)
        else iter(collect(sequence)[::-1])
    )


def _sum(iterable: Value, start: Value = 0) -> Value:
    total = [start]

    def add(item: Value) -> None:
        current().spend(1)
        total[0] = operators.binary("+", total[0], item)

    return total[0] if run_loop(current(), iterable, add).complete else unknown_from("a sum", total[0])


def _extreme(reverse: bool, *arguments: Value, key: Value = None, default: Value = NOTHING) -> Value:
    values = collect(arguments[0]) if len(arguments) == 1 else list(arguments)
    if not values:
        return current().fail(ValueError("empty sequence")) if default is NOTHING else default
    ordered = sort(values, key, reverse)
    return unknown_from("an extreme", *values) if is_open(ordered) else ordered[0]


def _any(iterable: Value, stops_at: bool = True) -> Value:
    result: Value = not stops_at
    for item in iterate(iterable):
        current().spend(1)
        verdict = operators.truth(item)
        if verdict is stops_at:
            return stops_at
        if isinstance(verdict, Unknown):
            result = Unknown(verdict.origin)
    return result


FUNCTIONS: dict[str, Value] = {
    "all": lambda iterable: _any(iterable, stops_at=False),
    "any": lambda iterable: _any(iterable),
    "enumerate": _lazy_unless_open(_enumerate),
    "filter": _filter,
    "iter": _iter,
    "len": length,
    "map": _map,
    "max": lambda *arguments, **options: _extreme(True, *arguments, **options),
    "min": lambda *arguments, **options: _extreme(False, *arguments, **options),
    "next": _next,
    "reversed": _reversed,
    "sorted": lambda iterable, **options: sort(collect(iterable), **options),
    "sum": _sum,
    "zip": _lazy_unless_open(_zip),
}
