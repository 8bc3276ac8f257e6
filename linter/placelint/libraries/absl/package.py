"""The top of the package `absl`, whose parts load when they are first used."""

from __future__ import annotations

from placelint.interpreter.modelling import (
    Lazy,
    exit_program,
)
from placelint.libraries.absl.app import app_module
from placelint.libraries.absl.flags import flags_module
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary


def _testing_module(library: PythonLibrary) -> LibraryModule:
    from placelint.libraries.absl.testing import testing_module

    return testing_module(library)


def absl_module(library: PythonLibrary) -> LibraryModule:
    return LibraryModule(
        "absl",
        {
            "app": Lazy(lambda: app_module(library)),
            "flags": Lazy(lambda: flags_module(library)),
            "logging": LibraryModule("absl.logging", {"fatal": lambda *_, **__: exit_program(1)}),
            "testing": Lazy(lambda: _testing_module(library)),
        },
    )
