"""`ast.literal_eval`, with which programs read lists of devices from flags."""

from __future__ import annotations

from placelint.interpreter.modelling import (
    literal,
)
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary


def ast_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule("ast", {"literal_eval": literal})
