"""What the files of one folder say about TensorFlow's version. Each is parsed once for its content."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Final, NamedTuple, TypeAlias

from placelint.project.errors import UsageError
from placelint.project.files.cache import key_for
from placelint.project.files.disk import is_within, read_text
from placelint.project.files.file_system import Files
from placelint.project.versions.allowed import Allowed, narrowed, united

LOCK_FILES: Final = ("uv.lock", "poetry.lock", "Pipfile.lock", "pdm.lock", "pylock.toml")
_MAIN_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "environment.yml", "Pipfile")
_OTHER_FILE = re.compile(
    r"(?i)(?:.*requirements|constraints).*\.(?:txt|in)|(?:.*environment.*|conda.*|(?:.*[-_])?env)\.ya?ml"
)
_FOLDER = "requirements"
_SUFFIXES_IN_FOLDER = (".txt", ".in", ".pip")
_WORTH_PARSING = re.compile(r"tensorflow|keras|tf[-_]|\.(?:txt|in|pip)\b|(?m:^\s*-[-rc])")

# What it allows and implies, the files that it includes, what is wrong with it, and if it names TensorFlow.
_Parsed: TypeAlias = tuple[Allowed, Allowed, list[str], str, bool]


class Pin(NamedTuple):
    """The releases that some files allow."""

    allowed: Allowed
    path: str = ""  # The one that decides which is the newest.


class _Pins(NamedTuple):
    direct: Pin
    implied: Pin  # By Keras, or by another package that needs a certain TensorFlow.


def folder_decided_by(path: str) -> str | None:
    """The folder whose version of TensorFlow the file may decide, if it is such a file."""
    folder, name = os.path.split(path)
    if os.path.basename(folder) == _FOLDER and name.endswith(_SUFFIXES_IN_FOLDER):
        return os.path.dirname(folder)
    return folder if name in LOCK_FILES or name in _MAIN_FILES or _OTHER_FILE.fullmatch(name) else None


def deciding_files(folder: str) -> list[str]:
    """The files that may decide the version of TensorFlow in the folder, but for those that they include."""
    paths: list[str] = []
    for each in (folder, os.path.join(folder, _FOLDER)):
        with suppress(OSError, ValueError):
            paths += (os.path.join(each, name) for name in sorted(os.listdir(each)))
    return [path for path in paths if folder_decided_by(path)]


def all_of(*pins: Pin) -> Pin:
    result = Pin({})
    for pin in pins:
        allowed = narrowed(result.allowed, pin.allowed)
        is_decisive = allowed and max(allowed.items()) != max(result.allowed.items(), default=None)
        result = Pin(allowed, pin.path if is_decisive else result.path)
    return result


def _any_of(pins: Iterable[Pin]) -> Pin:
    telling = sorted((pin for pin in pins if pin.allowed), key=lambda pin: max(pin.allowed))
    return Pin(united(pin.allowed for pin in telling), telling[-1].path if telling else "")


class DependencyFiles:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._pins: dict[str, _Pins] = {}
        self.problems: dict[str, str] = {}  # Why each file that was passed over could not be used.

    def locked(self, folder: str) -> Pin:
        names = self._files.listing(folder).files
        return all_of(
            *(self._read(os.path.join(folder, name)).direct for name in LOCK_FILES if name in names)
        )

    def declared(self, folder: str) -> Pin:
        """The main files all hold. The others, such as `requirements-gpu.txt`, are alternatives."""
        names, folders = self._files.listing(folder)
        paths = [name for name in sorted(names) if name not in _MAIN_FILES and _OTHER_FILE.fullmatch(name)]
        if _FOLDER in folders:
            inner = sorted(self._files.listing(folders[_FOLDER]).files)
            paths += [os.path.join(_FOLDER, name) for name in inner if name.endswith(_SUFFIXES_IN_FOLDER)]
        main = [self._read(os.path.join(folder, name)) for name in _MAIN_FILES if name in names]
        others = [self._read(os.path.join(folder, path)) for path in paths]
        return all_of(
            *(each.direct for each in main),
            _any_of(each.direct for each in others),
            *(each.implied for each in main),
            _any_of(each.implied for each in others),
        )

    def names_tensorflow(self, folder: str) -> bool:
        """Whether one of the main files asks for it, with or without a version."""
        names = self._files.listing(folder).files
        return any(self._parsed(os.path.join(folder, name))[-1] for name in _MAIN_FILES if name in names)

    def _read(self, path: str) -> _Pins:
        if path not in self._pins:
            self._pins[path] = _Pins(Pin({}), Pin({}))  # In case it includes itself.
            direct, implied, includes, problem, _ = self._parsed(path)
            if problem:
                self.problems[path] = problem
            included = [self._read(each) for each in self._existing(os.path.dirname(path), includes)]
            self._pins[path] = _Pins(
                all_of(Pin(direct, path), *(each.direct for each in included)),
                all_of(Pin(implied, path), *(each.implied for each in included)),
            )
        return self._pins[path]

    def _existing(self, folder: str, includes: list[str]) -> list[str]:
        paths = (os.path.normpath(os.path.join(folder, each.replace("\\", "/"))) for each in includes)
        return [path for path in paths if is_within(path, self._files.root) and os.path.isfile(path)]

    def _parsed(self, path: str) -> _Parsed:
        try:
            name, text = os.path.basename(path), read_text(path)
        except UsageError as problem:
            return {}, {}, [], f"it cannot be read ({str(problem).rpartition(': ')[2]})", False
        if not _WORTH_PARSING.search(text.lower()):
            return {}, {}, [], "", False
        return self._files.cache.remember(key_for("dependencies", name, text), lambda: _parse(name, text))


def _parse(name: str, text: str) -> _Parsed:
    from placelint.project.versions.declarations import Include, Malformed, declared_in
    from placelint.project.versions.specifiers import Dependency, allowed_by, is_tensorflow

    try:
        items = declared_in(name, text)
    except Malformed as problem:
        return {}, {}, [], str(problem), False
    dependencies = [item for item in items if isinstance(item, Dependency)]
    includes = [item.path for item in items if isinstance(item, Include)]
    direct, implied = allowed_by(dependencies, is_implied=False), allowed_by(dependencies, is_implied=True)
    return direct, implied, includes, "", any(map(is_tensorflow, dependencies))
