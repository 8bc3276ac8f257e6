"""`warnings`. Issuing or filtering one changes nothing."""

from __future__ import annotations

from placelint.interpreter.modelling import (
    Imported,
    Unknown,
)
from placelint.libraries.namespaces import LibraryModule, no_decoration, nothing
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.contextlib import NullContext


def warnings_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule(
        "warnings",
        {
            **dict.fromkeys(("warn", "simplefilter", "filterwarnings", "resetwarnings"), nothing),
            "catch_warnings": lambda **_: NullContext(Unknown(Imported("warnings.log"))),
            "deprecated": no_decoration,
        },
    )
