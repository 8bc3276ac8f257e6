"""The cache on disk. It holds plain data only, and anything wrong with an entry makes it a miss.

Each entry is signed with the inode and change time of a seal file in its folder. No checkout or archive can
choose those, so entries that were written anywhere else are misses too.
"""

from __future__ import annotations

import marshal
import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from hashlib import blake2b
from typing import TypeVar, cast

from placelint import _version
from placelint.project.files.disk import read_bytes, write_atomically

_Plain = TypeVar("_Plain")

_CHECKSUM_BYTES = 16
_DAY = 24 * 60 * 60
_DAYS_KEPT = 30
_BUILDS_KEPT = 4
_BUILD_FOLDER = re.compile(r"build-[0-9a-f]{32}")
_PRUNED_MARK = "pruned"
_SEAL = "seal"


def digest_of(data: bytes) -> str:
    return blake2b(data, digest_size=16).hexdigest()


def key_for(*parts: object) -> str:
    return digest_of(ascii(parts).encode())


def digest_of_code(paths: Iterable[str]) -> str:
    """Changes when any of these files, or any file in these folders, is written."""
    stamps = []
    for path in paths:
        for file in _files_in(path):
            with suppress(OSError):
                status = os.stat(file)
                stamps.append((file, status.st_mtime_ns, status.st_ctime_ns, status.st_size))
    return key_for(stamps)


def _files_in(path: str) -> Iterator[str]:
    if not os.path.isdir(path):
        yield path
    for folder, subfolders, names in os.walk(path):
        subfolders[:] = sorted(name for name in subfolders if name != "__pycache__")
        yield from (os.path.join(folder, name) for name in sorted(names))


def default_folder() -> str:
    """A folder of the user's, so that nothing in a repository can pose as a result."""
    if chosen := os.environ.get("PLACELINT_CACHE_DIR"):
        return chosen
    base = os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_CACHE_HOME", "")
    if not os.path.isabs(base):
        base = os.path.expanduser("~/Library/Caches" if sys.platform == "darwin" else "~/.cache")
    return os.path.join(base, "placelint")


@cache
def _build_name() -> str:
    package = os.path.dirname(_version.__file__)
    return f"build-{key_for(sys.version, digest_of_code([package]))}"


class Cache:
    """With no folder, it keeps nothing. Each build of placelint has a subfolder of its own."""

    def __init__(self, folder: str | None) -> None:
        self._folder = None if folder is None else os.path.join(os.path.abspath(folder), _build_name())

    @property
    def is_enabled(self) -> bool:
        return self._folder is not None

    @cached_property
    def _seal(self) -> bytes | None:
        """None if there is no folder, or it cannot be made."""
        if self._folder is None:
            return None
        path = os.path.join(self._folder, _SEAL)
        with suppress(OSError):
            os.makedirs(self._folder, mode=0o700, exist_ok=True)
            open(path, "xb").close()
            write_atomically(os.path.join(self._folder, ".gitignore"), b"*\n")
        try:
            status = os.lstat(path)
        except OSError:
            return None
        return b"%d %d" % (status.st_ino, status.st_ctime_ns)

    def get(self, key: str) -> bytes | None:
        if self._folder is None or self._seal is None:
            return None
        try:
            stored = read_bytes(os.path.join(self._folder, key[:2], key))
        except OSError:
            return None
        data = stored[_CHECKSUM_BYTES:]
        return data if stored[:_CHECKSUM_BYTES] == _checksum(self._seal, key, data) else None

    def put(self, key: str, data: bytes) -> None:
        if self._folder is not None and self._seal is not None:
            folder = os.path.join(self._folder, key[:2])
            with suppress(OSError):
                if not os.path.isdir(folder):
                    os.makedirs(folder, exist_ok=True)
                write_atomically(os.path.join(folder, key), _checksum(self._seal, key, data) + data)

    def load(self, key: str) -> object:
        """An entry is this build's own, so its caller knows the type."""
        data = self.get(key)
        return None if data is None else marshal.loads(data)

    def save(self, key: str, value: object) -> None:
        if self._folder is not None:
            self.put(key, marshal.dumps(value))  # type: ignore[arg-type]

    def remember(self, key: str, compute: Callable[[], _Plain]) -> _Plain:
        """The stored value, or else the computed one, which is then stored."""
        stored = self.load(key)
        if stored is None:
            self.save(key, stored := compute())
        return cast(_Plain, stored)

    def prune(self) -> None:
        """At most once a day, drops old entries and all but the latest builds."""
        if self._folder is None:
            return
        mark = os.path.join(self._folder, _PRUNED_MARK)
        with suppress(OSError):
            if os.path.exists(mark) and time.time() - os.path.getmtime(mark) < _DAY:
                return
            write_atomically(mark, b"")
            builds = _builds(os.path.dirname(self._folder))
            _remove(sorted(builds, key=os.path.getmtime)[:-_BUILDS_KEPT])
            for file in _files_in(self._folder):
                is_entry = os.path.dirname(file) != self._folder
                if is_entry and time.time() - os.path.getmtime(file) > _DAYS_KEPT * _DAY:
                    os.remove(file)


def clear(folder: str) -> None:
    """Removes what placelint put in the folder, and nothing else."""
    with suppress(OSError):
        _remove(_builds(folder))


def _builds(folder: str) -> list[str]:
    return [os.path.join(folder, name) for name in os.listdir(folder) if _BUILD_FOLDER.fullmatch(name)]


def _remove(folders: list[str]) -> None:
    import shutil

    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)


def _checksum(seal: bytes, key: str, data: bytes) -> bytes:
    return blake2b(key.encode() + data, digest_size=_CHECKSUM_BYTES, key=seal).digest()
