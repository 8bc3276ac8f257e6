"""Child processes and their pools. A child has copies of what it is given, so it writes nothing back."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import partial
from types import MethodType

from placelint.interpreter.modelling import (
    FUNCTIONS,
    PRIMITIVES,
    Model,
    ProcessEnd,
    Unknown,
    UserFunction,
    Value,
    apply,
    call,
    collect,
    current,
)
from placelint.libraries.namespaces import nothing
from placelint.libraries.stdlib.contextlib import AbstractContextManager
from placelint.libraries.stdlib.functools import Partial
from placelint.libraries.stdlib.threading import Thread, as_keywords
from placelint.tensorflow.runtime.state import runtime

_DEEPEST_ARGUMENT = 6
_MOST_ITEMS_COMPARED = 16


def choose_start_method(method: Value = None, force: Value = False) -> None:
    runtime().startup.children_may_be_spawned |= method not in (None, "fork")


def _in_a_child(
    work: Callable[[], object], function: Value, likeness: Hashable | None = None, *, is_inner: bool = False
) -> None:
    """Each child is followed in a run of its own, which ends with it."""
    if current().note_child(_code_of(function), likeness, is_inner=is_inner):
        runtime().startup.enter_child()
        work()
        raise ProcessEnd


def _code_of(function: Value) -> Hashable:
    """The same for the closures, bound methods and partials that come from one `def`."""
    inner = function.func if type(function) is Partial else function
    inner = inner.__func__ if type(inner) is MethodType else inner
    return inner.site if type(inner) is UserFunction else _likeness(inner)


def _likeness(value: Value, depth: int = _DEEPEST_ARGUMENT) -> Hashable:
    """The same for values that the analysis cannot tell apart."""
    current().spend(1)
    kind = type(value)
    if kind in PRIMITIVES:
        return kind.__name__, value
    if isinstance(value, Unknown):
        return Unknown
    if depth and kind is MethodType:
        return _likeness((value.__func__, value.__self__), depth - 1)
    if depth and kind is Partial:
        return _likeness((value.func, value.args, value.keywords), depth - 1)
    if depth and kind in (list, tuple, dict) and len(value) <= _MOST_ITEMS_COMPARED:
        items = value.items() if kind is dict else value
        return kind, *(_likeness(item, depth - 1) for item in items)
    return current().identity(value)


class Process(Thread):
    """`multiprocessing.Process`."""

    def start(self) -> None:
        _in_a_child(lambda: call(self.run), self.run if self._target is None else self._target)


class ProcessPool(AbstractContextManager, Model):
    """`multiprocessing.Pool`. Each item that is followed is taken for a fresh worker's first."""

    def __init__(
        self,
        processes: Value = None,
        initializer: Value = None,
        initargs: Value = (),
        *_others: Value,
        **_options: Value,
    ) -> None:
        self._initializer, self._initargs = initializer, initargs

    def _work_on(
        self, function: Value, arguments: Value, keywords: Value = None, *, is_inner: bool = False
    ) -> Unknown:
        def work() -> None:
            if self._initializer is not None:
                apply(self._initializer, collect(self._initargs), {})
            apply(function, collect(arguments), as_keywords(keywords))

        _in_a_child(work, function, _likeness((self, function, arguments, keywords)), is_inner=is_inner)
        return Unknown("what another process gives")

    def _work_later(
        self, function: Value, arguments: Value, keywords: Value = None, *, is_inner: bool = False
    ) -> Unknown:
        machine = current()
        if machine.presume(machine.site(), "the result of `{}` is asked for"):
            return self._work_on(function, arguments, keywords, is_inner=is_inner)
        return Unknown("what another process gives")

    def apply(self, func: Value, args: Value = (), kwds: Value = None) -> Unknown:
        return self._work_on(func, args, kwds)

    def apply_async(
        self, func: Value, args: Value = (), kwds: Value = None, *_others: Value, **_options: Value
    ) -> Unknown:
        return self._work_later(func, args, kwds)

    def map(self, func: Value, iterable: Value, chunksize: Value = None) -> Value:
        return self.starmap(func, call(FUNCTIONS["zip"], iterable))

    def starmap(self, func: Value, iterable: Value, chunksize: Value = None) -> Value:
        return _for_each_row(iterable, partial(self._work_on, func))

    def imap(self, func: Value, iterable: Value, *_others: Value, **_options: Value) -> Value:
        return self.starmap_async(func, call(FUNCTIONS["zip"], iterable))

    def starmap_async(self, func: Value, iterable: Value, *_others: Value, **_options: Value) -> Value:
        return _for_each_row(iterable, partial(self._work_later, func))

    imap_unordered = map_async = imap
    close = join = terminate = nothing


class ProcessPoolExecutor(AbstractContextManager, Model):
    """`concurrent.futures.ProcessPoolExecutor`."""

    def __init__(
        self,
        max_workers: Value = None,
        mp_context: Value = None,
        initializer: Value = None,
        initargs: Value = (),
        **_options: Value,
    ) -> None:
        self._pool = ProcessPool(max_workers, initializer, initargs)

    def submit(self, fn: Value, /, *arguments: Value, **keywords: Value) -> Unknown:
        return self._pool.apply_async(fn, arguments, keywords)

    def map(self, fn: Value, *iterables: Value, **_options: Value) -> Value:
        return self._pool.starmap_async(fn, call(FUNCTIONS["zip"], *iterables))

    shutdown = nothing


def _for_each_row(rows: Value, work: Callable[..., Unknown]) -> Value:
    """A batch is mostly files, which are alike, or cards, of which the last is likeliest to be missing."""
    listed = collect(rows)
    results = [work(row) for row in listed[:1] + listed[1:][-1:]]
    for row in listed[1:-1]:
        work(row, is_inner=True)
    return results[0] if results else []
