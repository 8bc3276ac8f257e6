"""Child processes and their pools. A child has copies of what it is given, so it writes nothing back."""

from __future__ import annotations

from collections.abc import Callable

from placelint.interpreter.modelling import (
    FUNCTIONS,
    Model,
    ProcessEnd,
    Unknown,
    Value,
    apply,
    call,
    collect,
    current,
)
from placelint.libraries.namespaces import nothing
from placelint.libraries.stdlib.contextlib import AbstractContextManager
from placelint.libraries.stdlib.threading import Thread, as_keywords
from placelint.tensorflow.runtime.state import runtime


def choose_start_method(method: Value = None, force: Value = False) -> None:
    runtime().startup.children_may_be_spawned |= method not in (None, "fork")


def _in_a_child(work: Callable[[], object]) -> None:
    """Each child is followed in a run of its own, which ends with it."""
    machine = current()
    machine.processes_started += 1
    if machine.plan.process == machine.processes_started - 1:
        runtime().startup.enter_child()
        work()
        raise ProcessEnd


class Process(Thread):
    """`multiprocessing.Process`."""

    def start(self) -> None:
        _in_a_child(lambda: call(self.run))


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

    def _work_on(self, function: Value, arguments: Value, keywords: Value = None) -> Unknown:
        def work() -> None:
            if self._initializer is not None:
                apply(self._initializer, collect(self._initargs), {})
            apply(function, collect(arguments), as_keywords(keywords))

        _in_a_child(work)
        return Unknown("what another process gives")

    def _work_later(self, function: Value, arguments: Value, keywords: Value = None) -> Unknown:
        machine = current()
        if machine.presume(machine.site(), "the result of `{}` is asked for"):
            return self._work_on(function, arguments, keywords)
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
        return _with_outer_rows(iterable, lambda row: self._work_on(func, row))

    def imap(self, func: Value, iterable: Value, *_others: Value, **_options: Value) -> Value:
        return self.starmap_async(func, call(FUNCTIONS["zip"], iterable))

    def starmap_async(self, func: Value, iterable: Value, *_others: Value, **_options: Value) -> Value:
        return _with_outer_rows(iterable, lambda row: self._work_later(func, row))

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


def _with_outer_rows(rows: Value, work: Callable[[Value], Unknown]) -> Value:
    """A batch is mostly files, which are alike, or cards, of which the last is likeliest to be missing."""
    listed = collect(rows)
    results = [work(row) for row in listed[:1] + listed[1:][-1:]]
    return results[0] if results else []
