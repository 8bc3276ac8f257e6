"""Opening files. The project's settings files have their real text, and every other file is unknown."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from placelint.interpreter.modelling import Imported, Model, Unknown, Value, current, iterate, library_result
from placelint.libraries.namespaces import LibraryModule, nothing
from placelint.settings_files import is_settings_file
from placelint.source import HOLE

if TYPE_CHECKING:
    from placelint.libraries.packages import PythonLibrary

_AMBIGUOUS_SUFFIXES = ("", ".txt")  # Such a file is data, unless the program hands it to a settings parser.
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


class PathLike(Model):
    """An object whose `str` is a path."""


def path_text(path: Value) -> str:
    return str(path) if isinstance(path, str | PathLike) else HOLE


class File(Model):
    """A file that is open for reading."""

    def __init__(self, name: str, *, is_binary: bool) -> None:
        self.name = name
        self._path = current().files.absolute(name)
        self._is_binary = is_binary
        self._holds_settings = is_settings_file(name) or name.endswith(".py")
        self._position: int | None = 0
        self._unseen = library_result("builtins.open")

    def take_text_(self) -> str | None:
        """All that is left to read, if that is known."""
        text = current().files.text(self._path)
        if text is None or self._position is None:
            self._position = None
            return None
        rest, self._position = text[self._position :], len(text)
        return rest

    def _known_text(self, *, by_line: bool) -> str | None:
        is_records = by_line and self.name.lower().endswith(".json")  # One example a line.
        if self._holds_settings and not is_records:
            return self.take_text_()
        self._position = None
        return None

    def _as_read(self, text: str) -> str | bytes:
        return text.encode(errors="replace") if self._is_binary else text

    def read(self, size: Value = -1) -> Value:
        if size is not None and not (isinstance(size, int) and size < 0):
            self._position = None
        text = self._known_text(by_line=False)
        return self._unseen.read() if text is None else self._as_read(text)

    def readline(self) -> Value:
        start = self._position
        text = None if current().journals else self._known_text(by_line=True)
        if text is None or start is None:
            self._position = None
            return self._unseen.readline()
        line = "".join(text.partition("\n")[:2])
        self._position = start + len(line)
        return self._as_read(line)

    def readlines(self) -> Value:
        text = self._known_text(by_line=True)
        return self._unseen.readlines() if text is None else list(map(self._as_read, _LINE.findall(text)))

    def __iter__(self) -> Iterator[Value]:
        lines = self.readlines()
        self._position = None  # The loop may stop anywhere.
        return iterate(lines)

    def __next__(self) -> Value:
        return self.readline()

    def seek(self, offset: Value, whence: Value = 0) -> None:
        self._position = 0 if offset == 0 and whence == 0 else None

    def __enter__(self) -> File:
        return self

    close = __exit__ = nothing


def open_file(file: Value, mode: Value = "r", *_others: Value, **_options: Value) -> File | Unknown:
    """`open`, and the functions that stand in for it."""
    path = path_text(file)
    if not isinstance(mode, str) or mode not in ("r", "rb", "rt") or not is_present(path):
        current().unseen_calls += 1  # It may raise, and a handler may be waiting for that.
    if not isinstance(mode, str) or set(mode) - set("rbtU"):
        current().files.note_write(path)
    elif posixpath.splitext(path)[1] in (*_AMBIGUOUS_SUFFIXES, ".py") or is_settings_file(path):
        is_system_file = path.startswith(("/dev/", "/proc/", "/sys/"))
        if not is_system_file and not path.endswith(HOLE):
            return File(path, is_binary="b" in mode)
    return Unknown(Imported("builtins.open"))(file)  # type: ignore[no-any-return]


def is_present(path: Value) -> bool:
    """Whether it is a settings file of the project. Nothing is known of any other path."""
    name = path_text(path)
    return (is_settings_file(name) or name.endswith(".py")) and current().files.find(name) is not None


def io_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule("io", {"open": open_file})


def _open_encoded(
    filename: Value, mode: Value = "r", encoding: Value = None, *_others: Value, **_options: Value
) -> File | Unknown:
    """`codecs.open`, which gives text whenever it has an encoding."""
    return open_file(filename, mode.replace("b", "") if encoding and isinstance(mode, str) else mode)


def codecs_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule("codecs", {"open": _open_encoded})
