"""`tqdm`, whose progress bars pass their items through."""

from __future__ import annotations

from collections.abc import Iterator

from placelint.interpreter.modelling import (
    NOTHING,
    Imported,
    Model,
    Unknown,
    Value,
    call,
    iterate,
    library_result,
)
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.contextlib import NullContext


class ProgressBar(NullContext, Model):
    """`tqdm.tqdm`, as an iterable or a context manager."""

    def __init__(self, iterable: Value = NOTHING, *_arguments: Value, **_options: Value) -> None:
        super().__init__(self)
        self._iterable = library_result("tqdm.tqdm") if iterable is NOTHING else iterable

    def __iter__(self) -> Iterator[Value]:
        return iterate(self._iterable)

    def __getattr__(self, name: str) -> Value:
        if name.startswith("_"):
            raise AttributeError(name)
        return Unknown(Imported(f"tqdm.tqdm.{name}"))


def tqdm_module(_library: PythonLibrary) -> LibraryModule:
    members = {"tqdm": ProgressBar, "trange": lambda *bounds, **_: ProgressBar(call(range, *bounds))}
    return LibraryModule("tqdm", {**members, "auto": LibraryModule("tqdm.auto", members)})
