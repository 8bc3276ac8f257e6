"""`runpy`. The code that it runs is not followed, so all that it is handed may have changed."""

from __future__ import annotations

from collections.abc import Callable

from placelint.interpreter.modelling import (
    Imported,
    Plain,
    Unknown,
    Value,
    call,
    entries,
    forget_attributes,
    forget_items,
    is_user_class,
)
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.importlib import allow_for_unseen_import


def _runner(name: str) -> Callable[..., Value]:
    def run(target: Value = None, init_globals: Value = None, *_others: Value, **_options: Value) -> Value:
        shared = [] if init_globals is None else [value for _, value in entries(init_globals)]
        for value in shared:
            if isinstance(value, dict | list):
                forget_items(value)
            elif isinstance(value, Plain) or is_user_class(value if isinstance(value, type) else type(value)):
                forget_attributes(value)
        allow_for_unseen_import(None)
        return call(Unknown(Imported(f"runpy.{name}")), target, *shared)

    return run


def runpy_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule("runpy", {name: _runner(name) for name in ("run_module", "run_path")})
