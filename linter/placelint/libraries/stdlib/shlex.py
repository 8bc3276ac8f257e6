"""`shlex.split`, which turns a command line into words."""

from __future__ import annotations

import shlex

from placelint.interpreter.modelling import (
    Value,
    current,
    library_result,
    pure,
)
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary


def shlex_module(_library: PythonLibrary) -> LibraryModule:
    def split(s: Value, comments: Value = False, posix: Value = True) -> Value:
        current().spend(len(s) // 4 if isinstance(s, str) else 0)
        return pure(shlex.split)(s, comments, posix) if isinstance(s, str) else library_result("shlex.split")

    return LibraryModule("shlex", {"split": split})
