"""`concurrent.futures`: pools of threads. Those of processes are in `processes.py`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import chain

from placelint.interpreter.modelling import (
    FUNCTIONS,
    Model,
    Value,
    apply,
    call,
    collect,
    current,
    more,
    run_loop,
    was_thrown,
)
from placelint.libraries.namespaces import LibraryModule, nothing, unchanged
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.collections import namedtuple
from placelint.libraries.stdlib.contextlib import AbstractContextManager
from placelint.libraries.stdlib.processes import ProcessPoolExecutor
from placelint.libraries.stdlib.thread_activity import on_a_new_thread


class Future(Model):
    """Work done on a pool's thread. Its failure matters only if the program asks for the result."""

    def __init__(self, work: Callable[[], Value]) -> None:
        self._work = work
        self._result: Value = None
        self._error: Exception | None = None
        self._is_observed = False
        try:
            with current().expecting(Exception), on_a_new_thread():
                self._result = work()
        except Exception as error:
            if not was_thrown(error):
                raise
            self._error = error

    def _observe(self) -> None:
        """Does failed work again, this time under the handlers of whoever asks, so that it is reported."""
        if self._error is not None and not self._is_observed:
            self._is_observed = True
            with on_a_new_thread():
                self._result = self._work()
            self._error = None

    def _escape_(self) -> None:
        try:
            self._observe()
        except Exception as error:
            if not was_thrown(error):
                raise

    def result(self, timeout: Value = None) -> Value:
        self._observe()
        if self._error is not None:
            current().throw(self._error)
        return self._result

    get = result
    wait = nothing

    def exception(self, timeout: Value = None) -> Exception | None:
        return self._error

    def add_done_callback(self, fn: Value) -> None:
        call(fn, self)


class Pool(AbstractContextManager, Model):
    """What all pools of threads share. Work is done as it is handed in, so there is none to wait for."""

    _initializer: Value = None
    _thread_locals: list[tuple[dict[str, Value], dict[str, Value]]] | None = (
        None  # As the initializer left them.
    )

    def __init__(
        self, processes: Value = None, initializer: Value = None, initargs: Value = (), **_options: Value
    ) -> None:
        self._initializer, self._initargs = initializer, initargs

    close = join = shutdown = terminate = nothing

    def _prepare_thread(self) -> None:
        """All the work is taken to go to the first thread, so the initializer runs once."""
        if self._initializer is not None and self._thread_locals is None:
            apply(self._initializer, collect(self._initargs), {})
            tables: list[Value] = [vars(local) for local, _ in current().thread_locals]
            self._thread_locals = [(live, dict(live)) for live in tables]
        for live, attributes in self._thread_locals or ():
            live.update(attributes)

    def _start(self, function: Value, arguments: Value, keywords: dict[str, Value]) -> Future:
        def work() -> Value:
            self._prepare_thread()
            return apply(function, collect(arguments), keywords)

        return Future(work)

    def _run_each(self, function: Value, rows: Value) -> Iterator[Value]:
        """Calls the function for every row now. A failure is raised when its result is reached."""
        futures: list[Future] = []
        loop = run_loop(current(), rows, lambda row: futures.append(self._start(function, row, {})))
        return chain((future.result() for future in futures), [] if loop.complete else [more()])


class ThreadPoolExecutor(Pool):
    """`concurrent.futures.ThreadPoolExecutor`."""

    def __init__(
        self,
        max_workers: Value = None,
        thread_name_prefix: Value = "",
        initializer: Value = None,
        initargs: Value = (),
    ) -> None:
        super().__init__(max_workers, initializer, initargs)

    def submit(self, fn: Value, /, *arguments: Value, **keywords: Value) -> Future:
        return self._start(fn, arguments, keywords)

    def map(self, fn: Value, *iterables: Value, **_options: Value) -> Iterator[Value]:
        return self._run_each(fn, call(FUNCTIONS["zip"], *iterables))


def _wait(fs: Value, *_arguments: Value, **_options: Value) -> Value:
    return namedtuple("DoneAndNotDoneFutures", ("done", "not_done"))(collect(fs), [])


def concurrent_module(_library: PythonLibrary) -> LibraryModule:
    futures = {
        "ProcessPoolExecutor": ProcessPoolExecutor,
        "ThreadPoolExecutor": ThreadPoolExecutor,
        "as_completed": unchanged,
        "wait": _wait,
    }
    return LibraryModule("concurrent", {"futures": LibraryModule("concurrent.futures", futures)})
