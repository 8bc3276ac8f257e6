"""`itertools`, on iterables that may be endless or of unknown length."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator

from placelint.interpreter import modelling
from placelint.interpreter.modelling import (
    FUNCTIONS,
    MORE,
    Endless,
    Imported,
    Model,
    Unknown,
    Value,
    apply,
    call,
    collect,
    current,
    is_open,
    is_vague,
    iterate,
    metered,
    more,
    unknown_from,
)
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary


class SharedIterator(Endless):
    """An iterator that keeps its place, which a loop of unknown length loses."""

    def __init__(self, items: Iterator[Value], afterwards: Value) -> None:
        self._items, self._afterwards = items, afterwards
        self._is_lost = False

    def __iter__(self) -> SharedIterator:
        return self

    def __next__(self) -> Value:
        machine = current()
        machine.spend(1)
        machine.advancing(id(self), lambda: setattr(self, "_is_lost", True))
        item = MORE if self._is_lost else next(self._items)
        self._is_lost = item is MORE
        return unknown_from("an item at an unknown place", self._afterwards) if self._is_lost else item

    next = __next__


def _count(start: Value = 0, step: Value = 1) -> SharedIterator:
    return SharedIterator(itertools.accumulate(itertools.repeat(step), _add, initial=start), None)


def _add(left: Value, right: Value) -> Value:
    return modelling.binary("+", left, right)


def _cycle(iterable: Value) -> SharedIterator:
    items = collect(iterable)
    return SharedIterator(itertools.cycle(items), items)


def _repeat(object: Value, times: Value = None) -> Iterable[Value]:
    if times is None:
        return metered(itertools.repeat(object))
    return metered(itertools.repeat(object, times)) if isinstance(times, int) else iter([object, more()])


class Chain(Model):
    """`itertools.chain`, and its `from_iterable`."""

    def __init__(self, *iterables: Value) -> None:
        self._items = self.from_iterable(iterables)

    @staticmethod
    def from_iterable(iterables: Value) -> Iterator[Value]:
        rows = ([MORE] if row is MORE else iterate(row) for row in metered(iterate(iterables)))
        return metered(itertools.chain.from_iterable(rows))

    def __iter__(self) -> Iterator[Value]:
        return self._items

    def __next__(self) -> Value:
        return next(self._items)


def _slice(iterable: Value, *bounds: Value) -> Value:
    if is_vague(bounds) or isinstance(iterable, Unknown) or is_open(iterable):
        return unknown_from(Imported("itertools.islice").result(), iterable)
    return _open_ended(metered(iterate(iterable)), lambda items: itertools.islice(items, *bounds))


def _open_ended(
    items: Iterator[Value], select: Callable[[Iterator[Value]], Iterator[Value]]
) -> Iterator[Value]:
    """What `select` makes of the items before any MORE, and then MORE if it got that far."""
    met_more = []

    def known() -> Iterator[Value]:
        for item in items:
            if item is MORE:
                met_more.append(item)
                return
            yield item

    yield from select(known())
    yield from met_more


def _combinatoric(function: Callable[..., Iterator[Value]], pools: int | None) -> Callable[..., Value]:
    def combine(*arguments: Value, **options: Value) -> Value:
        lists = [collect(pool) for pool in arguments[:pools]]
        sizes = [*arguments[len(lists) :], *(size for name, size in options.items() if name != "fillvalue")]
        if any(map(is_open, lists)) or not all(
            size is None or (type(size) is int and size < 100) for size in sizes
        ):
            return unknown_from(Imported(f"itertools.{function.__name__}").result(), *lists)
        return metered(function(*lists, *arguments[len(lists) :], **options))

    return combine


def _selecting(function: Callable[..., Iterator[Value]]) -> Callable[..., Value]:
    def select(predicate: Value, iterable: Value) -> Iterator[Value]:
        def accepts(item: Value) -> bool:
            return modelling.holds(item if predicate is None else call(predicate, item))

        return _open_ended(metered(iterate(iterable)), lambda items: function(accepts, items))

    return select


def _accumulate(iterable: Value, func: Value = _add, *, initial: Value = None) -> Iterator[Value]:
    return _open_ended(
        metered(iterate(iterable)),
        lambda items: itertools.accumulate(items, lambda a, b: call(func, a, b), initial=initial),
    )


def _group(iterable: Value, key: Value = None) -> Value:
    items = collect(iterable)
    keys = [item if key is None or item is MORE else call(key, item) for item in items]
    if is_vague(keys):
        return unknown_from(Imported("itertools.groupby").result(), items)
    groups = itertools.groupby(zip(keys, items, strict=True), lambda pair: pair[0])
    return iter([(name, iter([item for _, item in pairs])) for name, pairs in groups])


def _star_map(function: Value, rows: Value) -> Iterator[Value]:
    return (MORE if row is MORE else apply(function, collect(row), {}) for row in iterate(rows))


def _compress(data: Value, selectors: Value) -> Iterator[Value]:
    rows = iterate(call(FUNCTIONS["zip"], data, selectors))
    return (row if row is MORE else row[0] for row in rows if row is MORE or modelling.holds(row[1]))


def _tee(iterable: Value, n: Value = 2) -> Value:
    if type(n) is not int or n > 100:
        return unknown_from(Imported("itertools.tee").result(), iterable)
    return tuple(map(metered, itertools.tee(iterate(iterable), n)))


def itertools_module(_library: PythonLibrary) -> LibraryModule:
    of_one = (itertools.combinations, itertools.combinations_with_replacement, itertools.permutations)
    selectors = (itertools.takewhile, itertools.dropwhile, itertools.filterfalse)
    return LibraryModule(
        "itertools",
        {
            **{function.__name__: _combinatoric(function, 1) for function in (*of_one, itertools.pairwise)},
            **{function.__name__: _selecting(function) for function in selectors},
            "accumulate": _accumulate,
            "chain": Chain,
            "compress": _compress,
            "count": _count,
            "tee": _tee,
            **{f"i{name}": FUNCTIONS[name] for name in ("filter", "map", "zip")},  # From Python 2.
            "cycle": _cycle,
            "groupby": _group,
            "islice": _slice,
            "product": _combinatoric(itertools.product, None),
            "repeat": _repeat,
            "starmap": _star_map,
            "zip_longest": _combinatoric(itertools.zip_longest, None),
        },
    )
