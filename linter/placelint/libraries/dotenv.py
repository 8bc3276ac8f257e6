"""`python-dotenv`, which sets environment variables from a file that is not read here."""

from __future__ import annotations

from placelint.interpreter.modelling import (
    Unknown,
    Value,
)
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary


def dotenv_module(library: PythonLibrary) -> LibraryModule:
    def load(*_arguments: Value, **_options: Value) -> Value:
        library.environ.is_known = False
        return Unknown("whether a .env file exists")

    return LibraryModule("dotenv", {"load_dotenv": load})
