"""`sys`: the command line, the import system's state, and the version of Python."""

from __future__ import annotations

from placelint.interpreter.modelling import (
    NOTHING,
    Imported,
    Lazy,
    Model,
    Plain,
    Unknown,
    Value,
    collect,
    current,
    exit_program,
    is_vague,
    to_text,
)
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.pathlib import path_text
from placelint.source import HOLE

_ANY_MODULE = Imported("sys.modules").item()


class SearchPath(Model):
    """`sys.path`, which tells the importer of each folder that is added."""

    def append(self, folder: Value) -> None:
        current().spend(20)
        current().importer.add_path(path_text(folder))

    def insert(self, _position: Value, folder: Value) -> None:
        self.append(folder)

    def extend(self, folders: Value) -> None:
        for folder in collect(folders):
            self.append(folder)

    def __add__(self, folders: Value) -> SearchPath:
        self.extend(folders)
        return self

    __radd__ = __add__

    def __setitem__(self, index: Value, folders: Value) -> None:
        self.extend(folders if isinstance(index, slice) else [folders])

    def __contains__(self, _folder: Value) -> bool:
        return False  # Adding a folder twice does no harm.


class Modules(Model):
    """`sys.modules`."""

    def get(self, name: Value, _default: Value = None) -> Value:
        machine = current()
        if not isinstance(name, str) or is_vague(name):
            return Unknown(_ANY_MODULE)
        if name == machine.frame.module.name:
            return machine.frame.module
        module = machine.importer.modules.get(name, NOTHING)
        return Unknown(_ANY_MODULE) if module is NOTHING else module

    __getitem__ = get

    def __setitem__(self, name: Value, module: Value) -> None:
        if isinstance(name, str) and not isinstance(module, Unknown):
            current().importer.modules[name] = module

    def __contains__(self, name: Value) -> Value:
        return name in current().importer.modules or Unknown(f"whether {to_text(name)} is imported")


class Version(tuple[Value, ...], Plain):
    """`sys.version_info`. Programs ask in order to tell Python 3 from 2, so any recent release will do."""

    major, minor, micro = 3, 11, 0


def _exception_details() -> tuple[Value, Value, Value]:
    handling = current().handling
    return (
        (type(handling[-1]), handling[-1], Unknown(Imported("sys.traceback")))
        if handling
        else (None, None, None)
    )


def sys_module(library: PythonLibrary) -> LibraryModule:
    return LibraryModule(
        "sys",
        {
            "argv": Lazy(lambda: library.argv),
            "exit": exit_program,
            "exc_info": _exception_details,
            "maxsize": 2**63 - 1,
            "modules": Modules(),
            "path": SearchPath(),
            "version": "3." + HOLE,
            "version_info": Version((Version.major, Version.minor, Version.micro, "final", 0)),
        },
    )
