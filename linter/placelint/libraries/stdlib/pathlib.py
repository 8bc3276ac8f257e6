"""`os.path` and `pathlib`, as arithmetic on strings. Only a settings file is ever known to exist."""

from __future__ import annotations

import posixpath
from collections.abc import Callable

from placelint.interpreter import modelling
from placelint.interpreter.modelling import STARTING_FOLDER, Imported, Unknown, Value, current
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.io import File, PathLike, is_present, open_file, path_text
from placelint.source import HOLE


def _join(*parts: Value) -> str:
    return modelling.join([posixpath.join(*map(path_text, parts))])


def _absolute(path: Value) -> str:
    name = path_text(path)
    whole = name if HOLE in name else current().files.absolute(name)
    return whole if HOLE in whole.removeprefix(STARTING_FOLDER) else _normal(whole)


def _normal(path: Value) -> str:
    name = path_text(path)
    tail = name.removeprefix(STARTING_FOLDER + "/")
    if HOLE in tail:
        return name if name == STARTING_FOLDER else HOLE
    normal = posixpath.normpath(tail)
    return normal if tail == name else f"{STARTING_FOLDER}/{normal}".removesuffix("/.")


def _is_absolute(path: Value) -> Value:
    name = path_text(path)
    if name.startswith(HOLE):
        return name.startswith(STARTING_FOLDER) or Unknown(Imported("os.path.isabs").result())
    return name.startswith("/")


def _exists(function: str) -> Callable[[Value], Value]:
    return lambda path: is_present(path) or Unknown(Imported(function))(path)


def _is_folder(path: Value) -> Value:
    if path_text(path) == STARTING_FOLDER:
        return True
    return not is_present(path) and Unknown(Imported("os.path.isdir"))(path)


def _folder_of(path: Value) -> str:
    return HOLE if _name_of(path) == HOLE else posixpath.dirname(path_text(path))


def _name_of(path: Value) -> str:
    folder, name = posixpath.split(path_text(path))
    return HOLE if HOLE in name or (name == ".." and HOLE in folder) else name


def _split_extension(path: Value) -> tuple[str, str]:
    return (HOLE, HOLE) if HOLE in _name_of(path) else posixpath.splitext(path_text(path))


def _when_known(function: Callable[[str], Value]) -> Callable[[Value], Value]:
    return lambda path: HOLE if HOLE in path_text(path) else function(path_text(path))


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
            "basename": _name_of,
            "dirname": _folder_of,
            "normpath": _normal,
            "isdir": _is_folder,
            "isabs": _is_absolute,
            "split": lambda path: (_folder_of(path), _name_of(path)),
            "splitext": _split_extension,
            "exists": _exists("os.path.exists"),
            "isfile": _exists("os.path.isfile"),
            "expanduser": _when_known(lambda path: HOLE if path.startswith("~") else path),
        },
    )


class Path(PathLike):
    """`pathlib.Path`."""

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

    def is_absolute(self) -> Value:
        return _is_absolute(self)

    @property
    def parent(self) -> Path:
        return Path(_folder_of(self) or ".")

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
        return _name_of(self)

    @property
    def stem(self) -> Value:
        return posixpath.splitext(self.name)[0]

    @property
    def suffix(self) -> Value:
        return _split_extension(self)[1]

    def with_name(self, name: Value) -> Path:
        return Path(self.parent, name)

    def with_suffix(self, suffix: Value) -> Path:
        return Path(_split_extension(self)[0] + path_text(suffix))

    def expanduser(self) -> Path:
        return Path(HOLE) if self._text.startswith("~") else self

    @staticmethod
    def cwd() -> Path:
        return Path(current().files.working_folder)

    def exists(self) -> Value:
        return _exists("pathlib.Path.exists")(self._text)

    is_file = exists

    def open(self, mode: Value = "r", *_others: Value, **_options: Value) -> File | Unknown:
        return open_file(self, mode)

    def read_text(self, *_others: Value, **_options: Value) -> Value:
        return open_file(self).read()

    def read_bytes(self) -> Value:
        return open_file(self, "rb").read()

    def write_text(self, *_others: Value, **_options: Value) -> Value:
        current().files.note_write(self._text)
        return Unknown(Imported("pathlib.Path.write_text").result())

    write_bytes = write_text

    def rename(self, target: Value) -> Path:
        current().files.note_write(path_text(target))
        return Path(target)

    replace = rename


def pathlib_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule("pathlib", dict.fromkeys(("Path", "PurePath", "PosixPath", "PurePosixPath"), Path))
