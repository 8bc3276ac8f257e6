"""Child processes and their pools. A child has copies of what it is given, so it writes nothing back."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial

from placelint.interpreter.modelling import (
    FUNCTIONS,
    Imported,
    Model,
    Unknown,
    Value,
    apply,
    call,
    collect,
    current,
    take_snapshot,
)
from placelint.libraries.namespaces import nothing
from placelint.libraries.stdlib.children import code_of, likeness_of, run_as_child
from placelint.libraries.stdlib.contextlib import AbstractContextManager
from placelint.libraries.stdlib.threading import Thread, as_keywords


class Process(Thread):
    """`multiprocessing.Process`."""

    def start(self) -> None:
        if current().note_child(code_of(self.run if self._target is None else self._target)):
            run_as_child(lambda: call(self.run))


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
        self._has_one_worker, self._has_worked = type(processes) is int and processes == 1, False
        machine = current()
        self._forked_at = take_snapshot(machine.site()) if machine.plan.process else None

    def _work_on(
        self, function: Value, arguments: Value, keywords: Value = None, *, is_inner: bool = False
    ) -> Unknown:
        def work() -> None:
            if self._initializer is not None:
                apply(self._initializer, collect(self._initargs), {})
            apply(function, collect(arguments), as_keywords(keywords))

        likeness = likeness_of((self, function, arguments, keywords))
        if current().note_child(code_of(function), likeness, is_inner=is_inner):
            run_as_child(work, self._forked_at, may_differ=self._has_one_worker and self._has_worked)
        self._has_worked = True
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
        self, func: Value, args: Value = (), kwds: Value = None, *others: Value, **options: Value
    ) -> Unknown:
        _allow_for_listeners(*others, *options.values())
        return self._work_later(func, args, kwds)

    def map(self, func: Value, iterable: Value, chunksize: Value = None) -> Value:
        return self.starmap(func, call(FUNCTIONS["zip"], iterable))

    def starmap(self, func: Value, iterable: Value, chunksize: Value = None) -> Value:
        return _for_each_row(iterable, partial(self._work_on, func))

    def imap(self, func: Value, iterable: Value, *others: Value, **options: Value) -> Value:
        return self.starmap_async(func, call(FUNCTIONS["zip"], iterable), *others, **options)

    def starmap_async(self, func: Value, iterable: Value, *others: Value, **options: Value) -> Value:
        _allow_for_listeners(*others, *options.values())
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


def _allow_for_listeners(*options: Value) -> None:
    """The parent calls a `callback` or an `error_callback` at a time that is not known."""
    if listeners := list(filter(callable, options)):
        apply(Unknown(Imported("multiprocessing.pool.ApplyResult")), listeners, {})


def _for_each_row(rows: Value, work: Callable[..., Unknown]) -> Value:
    """A batch is mostly files, which are alike, or cards, of which the last is likeliest to be missing."""
    listed = collect(rows)
    results = [work(row) for row in listed[:1] + listed[1:][-1:]]
    for row in listed[1:-1]:
        work(row, is_inner=True)
    return results[0] if results else []
