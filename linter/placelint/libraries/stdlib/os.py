"""`os`: the environment, paths and exits. Whatever would touch the machine is unknown."""

from __future__ import annotations

from placelint.interpreter.modelling import (
    Lazy,
    Value,
    current,
    exit_program,
)
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.environment import Environ
from placelint.libraries.stdlib.io import path_text
from placelint.libraries.stdlib.pathlib import path_module


def _change_folder(path: Value) -> None:
    files = current().files
    files.working_folder = files.absolute(path_text(path))


def os_module(library: PythonLibrary) -> LibraryModule:
    environ = Environ(library.environ)
    return LibraryModule(
        "os",
        {
            "sep": "/",
            "pathsep": ":",
            "linesep": "\n",
            "curdir": ".",
            "pardir": "..",
            "error": OSError,
            "environ": environ,
            "getenv": environ.get,
            "putenv": environ.__setitem__,
            "unsetenv": environ.__delitem__,
            "getcwd": lambda: current().files.working_folder,
            "chdir": _change_folder,
            "fspath": path_text,
            "path": Lazy(path_module),
            "_exit": exit_program,
            "abort": lambda: exit_program(1),
            "sys": Lazy(lambda: library.module("sys")),
        },
    )
