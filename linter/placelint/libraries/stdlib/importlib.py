"""`importlib`: importing a module by a name that the program computes."""

from __future__ import annotations

from placelint.interpreter.modelling import (
    NOTHING,
    Unknown,
    Value,
    current,
    is_vague,
)
from placelint.libraries.namespaces import LibraryModule, unchanged
from placelint.libraries.packages import PythonLibrary


def _import_module(name: Value, package: Value = None) -> Value:
    if isinstance(name, str) and name.startswith(".") and isinstance(package, str):
        name = current().importer.absolute(name.lstrip("."), len(name) - len(name.lstrip(".")), package)
    if not isinstance(name, str) or is_vague(name) or name.startswith("."):
        return Unknown("a module with an unknown name")
    module = current().importer.load(name)
    return current().fail(ModuleNotFoundError(name)) if module is NOTHING else module


def importlib_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule("importlib", {"import_module": _import_module, "reload": unchanged})
