"""`numbers`: the abstract classes of Python's own numbers."""

from __future__ import annotations

from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.abc import covering


def numbers_module(_library: PythonLibrary) -> LibraryModule:
    towers = {"Integral": (int,), "Real": (int, float), "Number": (int, float, complex)}
    return LibraryModule("numbers", {name: covering(name, *classes) for name, classes in towers.items()})
