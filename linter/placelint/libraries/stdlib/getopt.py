"""`getopt`, run for real when the command line is known."""

from __future__ import annotations

import getopt

from placelint.interpreter.modelling import (
    Value,
    collect,
    current,
    fold,
    is_vague,
    library_result,
)
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary


def _get_options(args: Value, shortopts: Value, longopts: Value = ()) -> Value:
    words, names = collect(args), [longopts] if isinstance(longopts, str) else collect(longopts)
    if is_vague([words, names]) or not all(isinstance(each, str) for each in (*words, *names, shortopts)):
        return library_result("getopt.getopt")
    current().spend(len(words) * (len(words) + len(names)) // 20)
    return fold(getopt.getopt, (words, shortopts, names), {})


def getopt_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule("getopt", {"getopt": _get_options})
