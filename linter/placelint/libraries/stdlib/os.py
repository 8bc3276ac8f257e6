"""`os`: the environment, paths and exits. Whatever would touch the machine is unknown."""

from __future__ import annotations

from placelint.interpreter.modelling import (
    Imported,
    Lazy,
    Unknown,
    Value,
    call,
    current,
    exit_program,
)
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.environment import Environ
from placelint.libraries.stdlib.io import path_text
from placelint.libraries.stdlib.pathlib import path_module
from placelint.source import HOLE


def _change_folder(path: Value) -> None:
    files = current().files
    files.working_folder = files.absolute(path_text(path))


def _list_folder(path: Value = ".") -> Value:
    """A package's own files are known, which is how some find their modules. Any other folder holds data."""
    entries = None if HOLE in path_text(path) else current().importer.folder_entries(path_text(path))
    if entries is None or "__init__.py" not in entries[0] or not path_text(path).startswith("/"):
        return call(Unknown(Imported("os.listdir")), path)
    return sorted([*entries[0], *entries[1]])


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
            "listdir": _list_folder,
            "fspath": path_text,
            "path": Lazy(path_module),
            "_exit": exit_program,
            "abort": lambda: exit_program(1),
            "sys": Lazy(lambda: library.module("sys")),
        },
    )
