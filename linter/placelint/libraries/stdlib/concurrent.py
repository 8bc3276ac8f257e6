"""`concurrent.futures`: pools of threads."""

from __future__ import annotations

from collections.abc import Iterator

from placelint.interpreter.modelling import (
    FUNCTIONS,
    Value,
    apply,
    call,
)
from placelint.libraries.namespaces import LibraryModule, unchanged
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.threading import Future, Pool, run_each


class ThreadPoolExecutor(Pool):
    def submit(self, fn: Value, /, *arguments: Value, **keywords: Value) -> Future:
        return Future(lambda: apply(fn, arguments, keywords))

    def map(self, fn: Value, *iterables: Value, **_options: Value) -> Iterator[Value]:
        return iter(run_each(fn, call(FUNCTIONS["zip"], *iterables)))


def concurrent_module(_library: PythonLibrary) -> LibraryModule:
    futures = {"ThreadPoolExecutor": ThreadPoolExecutor, "as_completed": unchanged}
    return LibraryModule("concurrent", {"futures": LibraryModule("concurrent.futures", futures)})
