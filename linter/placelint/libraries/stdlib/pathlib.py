"""`os.path` and `pathlib`, as arithmetic on strings. No file is ever looked at."""

from __future__ import annotations

import posixpath
from collections.abc import Callable

from placelint.interpreter import modelling
from placelint.interpreter.modelling import Imported, Model, Unknown, Value
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary
from placelint.source import HOLE


def path_text(path: Value) -> str:
    return str(path) if isinstance(path, str | Path) else HOLE


def _join(*parts: Value) -> str:
    return modelling.join([posixpath.join(*map(path_text, parts))])


def _absolute(path: Value) -> str:
    name = path_text(path)
    return name if HOLE in name else posixpath.join(HOLE, posixpath.normpath(name))


def _when_known(function: Callable[[str], Value], otherwise: Value = HOLE) -> Callable[[Value], Value]:
    return lambda path: otherwise if HOLE in path_text(path) else function(path_text(path))


def path_module() -> LibraryModule:
    return LibraryModule(
        "os.path",
        {
            "sep": "/",
            "curdir": ".",
            "pardir": "..",
            "join": _join,
            "abspath": _absolute,
            "realpath": _absolute,
            "basename": _when_known(posixpath.basename),
            "dirname": _when_known(posixpath.dirname),
            "normpath": _when_known(posixpath.normpath),
            "split": _when_known(posixpath.split, (HOLE, HOLE)),
            "splitext": _when_known(posixpath.splitext, (HOLE, HOLE)),
            "expanduser": _when_known(lambda path: HOLE if path.startswith("~") else path),
        },
    )


class Path(Model):
    """`pathlib.Path`, as text only. What is on the disk is unknown."""

    def __init__(self, *parts: Value) -> None:
        self._text = _join(*parts) if parts else "."

    def __str__(self) -> str:
        return self._text

    as_posix = __str__

    def __getattr__(self, name: str) -> Value:
        if name.startswith("_"):
            raise AttributeError(name)
        return Unknown(Imported(f"pathlib.Path.{name}"))

    def joinpath(self, *parts: Value) -> Path:
        return Path(self, *parts)

    __truediv__ = joinpath

    def __rtruediv__(self, head: Value) -> Path:
        return Path(head, self)

    def resolve(self, strict: Value = False) -> Path:
        return Path(_absolute(self))

    absolute = resolve

    @property
    def parent(self) -> Path:
        return Path(_when_known(posixpath.dirname)(self) or ".")

    @property
    def parents(self) -> Value:
        if HOLE in self._text or len(self._text) > 1000:
            return Unknown(Imported("pathlib.Path.parents"))
        found = [self.parent]
        while (parent := found[-1].parent)._text != found[-1]._text:
            found.append(parent)
        return found

    @property
    def name(self) -> Value:
        return _when_known(posixpath.basename)(self)

    @property
    def stem(self) -> Value:
        return posixpath.splitext(self.name)[0]


def pathlib_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule("pathlib", dict.fromkeys(("Path", "PurePath", "PosixPath", "PurePosixPath"), Path))
