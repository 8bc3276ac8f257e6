"""The file system as one run sees it, with unsaved buffers laid over it."""

from __future__ import annotations

import os
import time
from collections import OrderedDict
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple, TypeAlias, cast

from placelint.project.files.cache import Cache, key_for
from placelint.project.files.disk import relative
from placelint.project.files.documents import Document, read_content

if TYPE_CHECKING:
    from placelint.project.files.parser_process import ParserProcess
    from placelint.syntax.unit import RemoteParser, Unit

_CHARACTERS_KEPT = 6_000_000  # Of source, in the lowered files that stay in memory.
# A file may change again within the tick of a coarse clock, so a younger one is always read.
_SETTLED_NANOSECONDS = 3 * 10**9

Status: TypeAlias = tuple[int, ...]  # What `stat` says of a file; it changes when the file is written.
# For each path: its status when it was read, its digest, and facts about that content.
_Index: TypeAlias = dict[str, tuple[Status | None, str, dict[str, object]]]


class Listing(NamedTuple):
    """A folder's entries: each name, with its real path."""

    files: dict[str, str]
    folders: dict[str, str]


class Memory:
    """What outlives a run in one process. Every entry is checked against its file before use."""

    def __init__(self) -> None:
        self.indexes: dict[str, _Index] = {}
        self._units: OrderedDict[str, tuple[str, Unit]] = OrderedDict()
        self._characters = 0

    def __reduce__(self) -> tuple[type[Memory], tuple[()]]:
        return Memory, ()  # A worker that is spawned starts with none.

    def unit(self, document: Document, cache: Cache, parser: RemoteParser | None) -> Unit:
        from placelint.project.files.lowered_source import unit_of

        source = document.source
        digest, unit = self._units.pop(source.path, ("", None))
        self._characters -= len(unit.source.text) if unit else 0
        if unit is None or digest != document.digest or unit.source.shown != source.shown:
            unit = unit_of(document, cache, parser)
        self._units[source.path] = document.digest, unit
        self._characters += len(source.text)
        while self._characters > _CHARACTERS_KEPT:
            self._characters -= len(self._units.popitem(last=False)[1][1].source.text)
        return unit


class Files:
    """All paths are absolute and real."""

    def __init__(self, root: str, cache: Cache, memory: Memory, buffers: Mapping[str, bytes | str]) -> None:
        self.root = root
        self.cache = cache
        self.pieces = cache  # Where lowered source is stored.
        self.parser: ParserProcess | None = None
        self.buffers = buffers
        self.working_folder = os.getcwd()
        self._memory = memory
        self._listings: dict[str, Listing] = {}
        self._digests: dict[str, str] = {}
        self._documents: dict[str, Document] = {}
        if root not in memory.indexes:
            memory.indexes[root] = cast(_Index, cache.load(key_for("index", root)) or {})
        self._index = memory.indexes[root]
        self._is_index_changed = False

    def listing(self, folder: str) -> Listing:
        if folder not in self._listings:
            listing = self._listings[folder] = Listing({}, {})
            with suppress(OSError), os.scandir(folder) as entries:
                for entry in entries:
                    is_link = entry.is_symlink()
                    is_followed = is_link and os.path.exists(entry.path)
                    is_folder = os.path.isdir(entry.path) if is_link else entry.is_dir()
                    kind = listing.folders if is_folder else listing.files
                    kind[entry.name] = os.path.realpath(entry.path) if is_followed else entry.path
            for path in self.buffers:
                if os.path.dirname(path) == folder:
                    listing.files[os.path.basename(path)] = path
        return self._listings[folder]

    def shown(self, path: str) -> str:
        return relative(path, self.working_folder)

    def knows(self, path: str) -> bool:
        return path in self._digests

    def digest(self, path: str) -> str:
        if path not in self._digests:
            status = None if path in self.buffers else settled_status(path)
            known = self._index.get(path)
            if status is not None and known is not None and known[0] == status:
                self._digests[path] = known[1]
            else:
                self._note(path, status, read_content(path, self.buffers.get(path)).digest)
        return self._digests[path]

    def document(self, path: str, *, keep: bool = True) -> Document:
        document = self._documents.get(path)
        if document is None:
            status = None if path in self.buffers else settled_status(path)
            content = read_content(path, self.buffers.get(path))
            self._note(path, None if content.problem else status, content.digest)
            document = Document(path, self.shown(path), content)
            if keep:
                self._documents[path] = document
        return document

    def unit(self, path: str) -> Unit:
        # The text of a buffer changes with each keystroke, so its pieces are not worth storing.
        pieces = Cache(None) if path in self.buffers else self.pieces
        return self._memory.unit(self.document(path), pieces, self.parser)

    def save_index(self) -> None:
        if self._is_index_changed and not self.buffers:
            for path in self._index.keys() - self._digests.keys():
                if not os.path.exists(path):
                    del self._index[path]
            self.cache.save(key_for("index", self.root), self._index)
            self._is_index_changed = False

    def _facts(self, path: str) -> dict[str, object]:
        if path not in self._index:
            return {}
        self.digest(path)
        return self._index[path][2]

    def _remember(self, path: str, name: str, fact: object) -> None:
        self._index[path][2][name] = fact
        self._is_index_changed = True

    def _note(self, path: str, status: Status | None, digest: str) -> None:
        self._digests[path] = digest
        known = self._index.get(path)
        if known is None or known[:2] != (status, digest):
            self._index[path] = status, digest, known[2] if known and known[1] == digest else {}
            self._is_index_changed = True


def settled_status(path: str) -> Status | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    if time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns) < _SETTLED_NANOSECONDS:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
