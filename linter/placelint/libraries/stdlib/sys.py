"""`sys`: the command line, the import system's state, and the version of Python."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from functools import partialmethod

from placelint.interpreter.modelling import (
    NOTHING,
    Imported,
    Lazy,
    Model,
    Unknown,
    Value,
    collect,
    current,
    exit_program,
    get_item,
    is_vague,
    to_text,
)
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.io import path_text
from placelint.source import HOLE

_ANY_MODULE = Imported("sys.modules").item()
_ANY_LATER = 30
# From each version of TensorFlow on, the oldest and newest minor version of Python 3.
_PYTHONS = {
    (0, 0): (5, 7),
    (2, 2): (5, 8),
    (2, 4): (6, 8),
    (2, 5): (6, 9),
    (2, 7): (7, 9),
    (2, 8): (7, 10),
    (2, 12): (8, 11),
    (2, 14): (9, 11),
    (2, 16): (9, 12),
    (2, 20): (9, _ANY_LATER),
}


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

    def pop(self, name: Value, _default: Value = None) -> Value:
        module = self.get(name)
        if isinstance(name, str):
            current().importer.forget(name)
        return module

    __delitem__ = pop

    def __contains__(self, name: Value) -> Value:
        return name in current().importer.modules or Unknown(f"whether {to_text(name)} is imported")


class VersionInfo(Model):
    """`sys.version_info`, or its first items. An answer is known if every possible Python agrees."""

    major = 3

    def __init__(self, minors: range, size: int = 5) -> None:
        self._minors, self._size = minors, size
        self.minor, self.micro = Unknown("Python's minor version"), Unknown("Python's micro version")

    def _items(self) -> tuple[Value, ...]:
        return (self.major, self.minor, self.micro, "final", 0)[: self._size]

    def __iter__(self) -> Iterator[Value]:
        return iter(self._items())

    def __len__(self) -> int:
        return self._size

    def __getitem__(self, index: Value) -> Value:
        items = get_item(self._items(), index)
        is_prefix = isinstance(index, slice) and index.start in (None, 0) and index.step is None
        return VersionInfo(self._minors, len(items)) if is_prefix and isinstance(items, tuple) else items

    def _compare(self, holds: Callable[[Value, Value], bool], other: Value) -> bool | Unknown:
        if type(other) is not tuple or not all(type(part) is int for part in other[:3]) or len(other) > 3:
            return Unknown("a test of Python's version")
        micros = (0, other[2], 99) if len(other) == 3 else (0,)
        versions = [(3, minor, micro, "final", 0)[: self._size] for minor in self._minors for micro in micros]
        answers = {holds(version, other) for version in versions}
        return answers.pop() if len(answers) == 1 else self.minor.derive((holds, other))

    __lt__ = partialmethod(_compare, operator.lt)
    __le__ = partialmethod(_compare, operator.le)
    __gt__ = partialmethod(_compare, operator.gt)
    __ge__ = partialmethod(_compare, operator.ge)
    __eq__ = partialmethod(_compare, operator.eq)  # type: ignore[assignment]
    __hash__ = Model.__hash__


def _python_minors(tensorflow: str | None) -> range:
    """The versions of Python 3 that this TensorFlow has wheels for."""
    if tensorflow is None:
        return range(5, _ANY_LATER + 1)
    release = tuple(map(int, tensorflow.split(".")[:2]))
    oldest, newest = next(span for since, span in reversed(_PYTHONS.items()) if release >= since)
    return range(oldest, newest + 1)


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
            "version_info": VersionInfo(_python_minors(library.tensorflow)),
        },
    )
