"""Child processes and their pools. A child has copies of what it is given, so it writes nothing back."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable
from functools import cached_property, partial
from types import MethodType
from typing import NoReturn

from placelint.interpreter.modelling import (
    FUNCTIONS,
    PRIMITIVES,
    Model,
    ProcessEnd,
    Snapshot,
    Unknown,
    UserFunction,
    Value,
    apply,
    call,
    collect,
    current,
    take_snapshot,
)
from placelint.libraries.namespaces import nothing
from placelint.libraries.stdlib.contextlib import AbstractContextManager
from placelint.libraries.stdlib.functools import Partial
from placelint.libraries.stdlib.threading import Thread, as_keywords
from placelint.tensorflow.runtime.state import runtime

_INHERITS = "the process that runs `{}` has all that its parent has set up"
_SETTER = re.compile(
    r"\b(?:set_(?!start_method|defaults)|(?:dis|en)able_|run_functions_|experimental_connect_|parse_config)\w*\("
)
_DEEPEST_ARGUMENT = 6
_MOST_ITEMS_COMPARED = 16


def choose_start_method(method: Value = None, force: Value = False) -> None:
    runtime().startup.children_may_be_spawned |= method not in (None, "fork")


def _run_as_child(work: Callable[[], object], forked_at: Snapshot | None = None) -> NoReturn:
    """Each child is followed in a run of its own, which ends with it.

    It goes on from the parent's present state. If it really starts from another, an error is in doubt.
    """
    machine, startup = current(), runtime().startup
    startup.enter_child()
    if startup.children_may_be_spawned:
        may_differ = machine.before_main is None or _has_changed_since(machine.before_main)
    else:
        may_differ = forked_at is not None and _has_changed_since(forked_at)
    if not may_differ or machine.presume(machine.site(), _INHERITS):
        work()
    raise ProcessEnd


def _has_changed_since(snapshot: Snapshot) -> bool:
    return snapshot.has_changed() or any(map(_SETTER.search, snapshot.code_run_since()))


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
        if current().note_child(_code_of(self.run if self._target is None else self._target)):
            _run_as_child(lambda: call(self.run))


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
        machine = current()
        self._forked_at = take_snapshot(machine.site()) if machine.plan.process else None

    def _work_on(
        self, function: Value, arguments: Value, keywords: Value = None, *, is_inner: bool = False
    ) -> Unknown:
        def work() -> None:
            if self._initializer is not None:
                apply(self._initializer, collect(self._initargs), {})
            apply(function, collect(arguments), as_keywords(keywords))

        likeness = _likeness((self, function, arguments, keywords))
        if current().note_child(_code_of(function), likeness, is_inner=is_inner):
            _run_as_child(work, self._forked_at)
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
        self._new_pool = partial(ProcessPool, max_workers, initializer, initargs)

    @cached_property
    def _pool(self) -> ProcessPool:
        """The workers are forked when the first work comes."""
        return self._new_pool()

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
