"""`multiprocessing`: child processes, and its pool of threads."""

from __future__ import annotations

from placelint.interpreter.modelling import (
    FUNCTIONS,
    ProcessEnd,
    Value,
    apply,
    call,
    collect,
    current,
)
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.concurrent import Future, Pool, run_each
from placelint.libraries.stdlib.threading import Thread, as_keywords


class Process(Thread):
    """A child shares nothing with its parent once it starts, so each is followed in a run of its own."""

    def start(self) -> None:
        machine = current()
        machine.processes_started += 1
        if machine.plan.process == machine.processes_started - 1:
            call(self.run)
            raise ProcessEnd


class ThreadPool(Pool):
    """`multiprocessing.pool.ThreadPool`."""

    def map(self, func: Value, iterable: Value, chunksize: Value = None) -> list[Value]:
        return list(run_each(func, call(FUNCTIONS["zip"], iterable)))

    def starmap(self, func: Value, iterable: Value, chunksize: Value = None) -> list[Value]:
        return list(run_each(func, iterable))

    def apply_async(self, func: Value, args: Value = (), kwds: Value = None) -> Future:
        return Future(lambda: apply(func, collect(args), as_keywords(kwds)))


def multiprocessing_module(_library: PythonLibrary) -> LibraryModule:
    pool = LibraryModule("multiprocessing.pool", {"ThreadPool": ThreadPool})
    dummy = LibraryModule("multiprocessing.dummy", {"Pool": ThreadPool, "Process": Thread})
    return LibraryModule("multiprocessing", {"dummy": dummy, "pool": pool, "Process": Process})
