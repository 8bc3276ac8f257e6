"""`tomllib`, and the packages that it came from or replaces."""

from __future__ import annotations

import tomllib
from typing import TYPE_CHECKING

from placelint.interpreter.modelling import Value
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.settings.parsing import load, text_at, text_of

if TYPE_CHECKING:
    from placelint.libraries.packages import PythonLibrary


def _read(text: str | None) -> Value:
    return load(text, "TOML", tomllib.loads, "toml.load")


def toml_module(_library: PythonLibrary) -> LibraryModule:
    members = {
        "load": lambda f: _read(text_at(f)),
        "loads": lambda s: _read(text_of(s)),
        **dict.fromkeys(("TOMLDecodeError", "TomlDecodeError"), ValueError),
    }
    return LibraryModule("toml", members)


tomllib_module = tomli_module = toml_module
