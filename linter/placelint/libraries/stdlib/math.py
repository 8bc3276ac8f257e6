"""`math`, computed for real when the numbers are known. Functions whose cost has no bound are unknown."""

from __future__ import annotations

import math

from placelint.interpreter.modelling import (
    Value,
    binary,
    collect,
    pure,
)
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary

_UNBOUNDED = frozenset({"comb", "dist", "factorial", "fsum", "lcm", "perm", "prod", "sumprod"})


def _product(iterable: Value, start: Value = 1) -> Value:
    for factor in collect(iterable):
        start = binary("*", start, factor)
    return start


def math_module(_library: PythonLibrary) -> LibraryModule:
    members = {
        name: pure(value) if callable(value) else value
        for name, value in vars(math).items()
        if name[0] != "_" and name not in _UNBOUNDED
    }
    return LibraryModule("math", {**members, "prod": _product})
