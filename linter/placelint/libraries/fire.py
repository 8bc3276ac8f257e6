"""`fire`, which makes a flag of each of a function's parameters."""

from __future__ import annotations

from placelint.interpreter.modelling import (
    ANY_KEYWORDS,
    Function,
    Imported,
    Setting,
    Unknown,
    Value,
    apply,
    library_result,
)
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.argparse import ArgumentParser
from placelint.syntax.tree import KEYWORD_ONLY, POSITIONAL


def _fire(component: Value = None, *_arguments: Value, **_options: Value) -> Value:
    if type(component) is not Function:
        return library_result("fire.Fire")
    parser = ArgumentParser()
    for name, kind, _ in component.parameters:
        if kind in (POSITIONAL, KEYWORD_ONLY):
            default = component.defaults.get(name, Unknown(Setting("argument", name)))
            convert = (
                type(default) if type(default) in (int, float, str) else Unknown(Imported("fire.literal"))
            )
            flags = sorted({f"--{name}", "--" + name.replace("_", "-")})
            parser.add_argument(*flags, dest=name, default=default, type=convert, nargs="?", const=True)
    parsed, spare = parser.parse_known_args()
    return apply(component, (), {ANY_KEYWORDS: None} if spare else vars(parsed))


def fire_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule("fire", {"Fire": _fire})
