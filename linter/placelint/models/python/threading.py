"""`threading`. A thread runs to its end as soon as it starts."""

from __future__ import annotations

from placelint.interpreter.calls import apply, call
from placelint.interpreter.containers import entries
from placelint.interpreter.iteration import collect
from placelint.interpreter.machine import current, was_thrown
from placelint.interpreter.values import Model, Plain, Value
from placelint.models.python.library import PythonLibrary
from placelint.models.python.namespaces import LibraryModule, nothing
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
            pairs = [] if self._kwargs is None else entries(self._kwargs)
            keywords = {key if isinstance(key, str) else HOLE: value for key, value in pairs}
            apply(self._target, collect(self._args), keywords)

    def start(self) -> None:
        try:
            with current().library.outside_all_scopes():  # Scopes belong to the thread that opened them.
                call(self.run)
        except Exception as error:
            if not was_thrown(error):
                raise

    join = setDaemon = nothing


class Local(Plain):
    pass


def threading_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule("threading", {"Thread": Thread, "local": Local})
