"""`threading`. A thread runs to its end as soon as it starts."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from placelint.interpreter.modelling import (
    Model,
    Plain,
    Value,
    apply,
    call,
    collect,
    current,
    entries,
    more,
    run_loop,
    was_thrown,
)
from placelint.libraries.namespaces import LibraryModule, nothing
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.contextlib import AbstractContextManager
from placelint.source import HOLE


class Thread(Model):
    _target: Value = None

    def __init__(
        self,
        group: Value = None,
        target: Value = None,
        name: Value = None,
        args: Value = (),
        kwargs: Value = None,
        *,
        daemon: Value = None,
    ) -> None:
        self._target, self._args, self._kwargs = target, args, kwargs

    def run(self) -> None:
        if self._target is not None:
            apply(self._target, collect(self._args), as_keywords(self._kwargs))

    def start(self) -> None:
        Future(lambda: call(self.run))

    join = setDaemon = nothing


def as_keywords(mapping: Value) -> dict[str, Value]:
    pairs = [] if mapping is None else entries(mapping)
    return {key if isinstance(key, str) else HOLE: value for key, value in pairs}


class Local(Plain):
    def __new__(cls, /, *arguments: Value, **keywords: Value) -> Local:
        local = super().__new__(cls)
        if cls.__init__ is not object.__init__:
            current().thread_locals.append(
                (local, lambda: apply(cls.__init__, (local, *arguments), keywords))
            )
        else:
            current().thread_locals.append((local, nothing))
        return local


@contextmanager
def _on_a_new_thread() -> Iterator[None]:
    """Scopes, and the attributes of a `threading.local`, belong to the thread that set them."""
    machine = current()
    machine.spend(len(machine.thread_locals))
    saved: list[Value] = [(vars(local), dict(vars(local)), start) for local, start in machine.thread_locals]
    try:
        with machine.library.outside_all_scopes():
            for attributes, _, start in saved:
                attributes.clear()
                start()
            yield
    finally:
        for attributes, before, _ in saved:
            attributes.clear()
            attributes.update(before)


class Future(Model):
    """The outcome of work that was done on another thread."""

    def __init__(self, work: Callable[[], Value]) -> None:
        self._result: Value = None
        self._error: Exception | None = None
        try:
            with _on_a_new_thread():
                self._result = work()
        except Exception as error:
            if not was_thrown(error):
                raise
            self._error = error

    def result(self, timeout: Value = None) -> Value:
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
    def __init__(self, *_arguments: Value, **_options: Value) -> None:
        pass

    close = join = shutdown = terminate = nothing


def run_each(function: Value, rows: Value) -> list[Value]:
    results: list[Value] = current().created([])

    def run(row: Value) -> None:
        results.append(Future(lambda: apply(function, collect(row), {})).result())

    return results if run_loop(current(), rows, run).complete else [*results, more()]


def threading_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule("threading", {"Thread": Thread, "local": Local})
