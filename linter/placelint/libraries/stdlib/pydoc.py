"""`pydoc.locate`, which imports whatever a dotted name stands for."""

from __future__ import annotations

from placelint.interpreter.modelling import (
    NOTHING,
    Imported,
    Unknown,
    Value,
    current,
    is_vague,
)
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.importlib import import_module


def locate(path: Value) -> Value:
    """The module, or the member of one, that a dotted name stands for."""
    if not isinstance(path, str) or is_vague(path):
        return import_module(path)
    found = current().builtins.get(path) or current().importer.load_member(path)
    return Unknown(Imported(path)) if found is NOTHING else found


def pydoc_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule("pydoc", {"locate": locate})
