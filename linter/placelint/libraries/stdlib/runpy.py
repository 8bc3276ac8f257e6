"""`runpy`. A file of the project is run. Other code is not, so all that it is handed may have changed."""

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
    module_at,
    run_module,
)
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.importlib import allow_for_unseen_import
from placelint.libraries.stdlib.io import path_text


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


def _run_path(path_name: Value, init_globals: Value = None, run_name: Value = None) -> Value:
    module = module_at(path_text(path_name), "<run_path>" if run_name is None else run_name)
    if module is None:
        return _runner("run_path")(path_name, init_globals)
    for name, value in [] if init_globals is None else entries(init_globals):
        module.variables.setdefault(name, value)
    run_module(module)
    return dict(entries(module.get("__dict__")))


def runpy_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule("runpy", {"run_module": _runner("run_module"), "run_path": _run_path})
