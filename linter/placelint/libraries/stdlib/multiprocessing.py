"""`multiprocessing`: child processes, and its pool of threads."""

from __future__ import annotations

from collections.abc import Iterator

from placelint.interpreter.modelling import FUNCTIONS, Value, call
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.children import choose_start_method
from placelint.libraries.stdlib.concurrent import Future, Pool
from placelint.libraries.stdlib.processes import Process, ProcessPool
from placelint.libraries.stdlib.thread_activity import on_a_new_thread
from placelint.libraries.stdlib.threading import Thread, as_keywords


class ThreadPool(Pool):
    """`multiprocessing.pool.ThreadPool`."""

    def map(self, func: Value, iterable: Value, chunksize: Value = None) -> list[Value]:
        return list(self.imap(func, iterable))

    def imap(self, func: Value, iterable: Value, chunksize: Value = None) -> Iterator[Value]:
        return self._run_each(func, call(FUNCTIONS["zip"], iterable))

    def starmap(self, func: Value, iterable: Value, chunksize: Value = None) -> list[Value]:
        return list(self._run_each(func, iterable))

    def apply_async(
        self,
        func: Value,
        args: Value = (),
        kwds: Value = None,
        callback: Value = None,
        error_callback: Value = None,
    ) -> Future:
        future = self._start(func, args, as_keywords(kwds))
        error = future.exception()
        listener = callback if error is None else error_callback
        if listener is not None:
            with on_a_new_thread():
                call(listener, future.result() if error is None else error)
        return future


def multiprocessing_module(_library: PythonLibrary) -> LibraryModule:
    def get_context(method: Value = None) -> LibraryModule:
        choose_start_method(method)
        return module

    members = {
        "dummy": LibraryModule("multiprocessing.dummy", {"Pool": ThreadPool, "Process": Thread}),
        "get_context": get_context,
        "pool": LibraryModule("multiprocessing.pool", {"Pool": ProcessPool, "ThreadPool": ThreadPool}),
        "Pool": ProcessPool,
        "Process": Process,
        "set_start_method": choose_start_method,
    }
    module = LibraryModule("multiprocessing", members)
    return module
