"""`python-dotenv`, which sets environment variables from a file that is not read here."""

from __future__ import annotations

from placelint.interpreter.modelling import (
    Unknown,
    Value,
)
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary


def dotenv_module(library: PythonLibrary) -> LibraryModule:
    def load(
        dotenv_path: Value = None,
        stream: Value = None,
        verbose: Value = False,
        override: Value = False,
        **_: Value,
    ) -> Unknown:
        library.environ.load_unseen(overrides=override is not False)
        return Unknown("whether a .env file exists")

    return LibraryModule("dotenv", {"load_dotenv": load})
