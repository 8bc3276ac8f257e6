"""The file system as one run sees it, with unsaved buffers laid over it."""

from __future__ import annotations

import os
import time
from collections import OrderedDict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from placelint.project.cache import Cache, key_for
from placelint.project.disk import relative
from placelint.project.documents import Document, read_content
from placelint.project.marks import Outline

if TYPE_CHECKING:
    from placelint.syntax.unit import Unit

_CHARACTERS_KEPT = 6_000_000  # Of source, in the lowered files that stay in memory.
# A file may change again within the tick of a coarse clock, so a younger one is always read.
_SETTLED_NANOSECONDS = 3 * 10**9
_FEWEST_OUTLINES_FOR_WORKERS = 200
_OUTLINES_IN_A_BATCH = 40


class Listing(NamedTuple):
    """A folder's entries: each name, with its real path."""

    files: dict[str, str]
    folders: dict[str, str]


class Memory:
    """What outlives a run in one process. Every entry is checked against its file before use."""

    def __init__(self) -> None:
        self.indexes: dict[str, dict[str, Any]] = {}
        self._units: OrderedDict[str, tuple[str, Unit]] = OrderedDict()
        self._characters = 0

    def __reduce__(self) -> tuple[type[Memory], tuple[()]]:
        return Memory, ()  # A worker that is spawned starts with none.

    def unit(self, document: Document, cache: Cache) -> Unit:
        from placelint.project.units import unit_of

        source = document.source
        digest, unit = self._units.pop(source.path, ("", None))
        self._characters -= len(unit.source.text) if unit else 0
        if unit is None or digest != document.digest or unit.source.shown != source.shown:
            unit = unit_of(document, cache)
        self._units[source.path] = document.digest, unit
        self._characters += len(source.text)
        while self._characters > _CHARACTERS_KEPT:
            self._characters -= len(self._units.popitem(last=False)[1][1].source.text)
        return unit


class Files:
    """All paths are absolute and real."""

    def __init__(
        self, root: str, cache: Cache, memory: Memory, buffers: Mapping[str, bytes | str], workers: int
    ) -> None:
        self.root = root
        self.cache = cache
        self.pieces = cache  # Where lowered source is stored.
        self.buffers = buffers
        self.working_folder = os.getcwd()
        self._memory = memory
        self._workers = workers
        self._listings: dict[str, Listing] = {}
        self._digests: dict[str, str] = {}
        self._documents: dict[str, Document] = {}
        self._outlines: dict[str, Outline] = {}
        if root not in memory.indexes:
            memory.indexes[root] = cache.load(key_for("index", root)) or {}
        # For each path: its status when it was read, its digest, and facts about that content.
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
            status = None if path in self.buffers else _settled_status(path)
            known = self._index.get(path)
            if status is not None and known is not None and known[0] == status:
                self._digests[path] = known[1]
            else:
                self._note(path, status, read_content(path, self.buffers.get(path)).digest)
        return self._digests[path]

    def document(self, path: str, *, keep: bool = True) -> Document:
        document = self._documents.get(path)
        if document is None:
            status = None if path in self.buffers else _settled_status(path)
            content = read_content(path, self.buffers.get(path))
            self._note(path, None if content.problem else status, content.digest)
            document = Document(path, self.shown(path), content)
            if keep:
                self._documents[path] = document
        return document

    def unit(self, path: str) -> Unit:
        # The text of a buffer changes with each keystroke, so its pieces are not worth storing.
        return self._memory.unit(self.document(path), Cache(None) if path in self.buffers else self.pieces)

    def outline(self, path: str) -> Outline:
        if path not in self._outlines:
            stored = self._facts(path).get("outline")
            if stored is None:
                from placelint.project.outline import outline_of

                stored = tuple(outline_of(self.document(path, keep=False)))
                self._remember(path, "outline", stored)
            self._outlines[path] = Outline(*stored)
        return self._outlines[path]

    def prepare_outlines(self, paths: Iterable[str]) -> None:
        """Makes the outlines that are missing, in workers if there are many."""
        missing = [path for path in paths if path not in self.buffers and not self.has_outline(path)]
        if self._workers == 1 or len(missing) < _FEWEST_OUTLINES_FOR_WORKERS:
            for path in missing:
                self.outline(path)
            return
        from placelint.project.workers import Death, spread

        size = _OUTLINES_IN_A_BATCH
        batches = [missing[start : start + size] for start in range(0, len(missing), size)]
        for _, rows in spread(_outline_rows, batches, self._workers):
            for path, status, digest, outline in () if isinstance(rows, Death) else rows:
                self._note(path, status, digest)
                self._remember(path, "outline", outline)

    def has_outline(self, path: str) -> bool:
        return "outline" in self._facts(path)

    def syntax_errors(self, path: str) -> tuple[tuple[int, str], ...]:
        errors: tuple[tuple[int, str], ...] | None = self._facts(path).get("errors")
        if errors is None:
            from placelint.project.validation import syntax_error

            error = syntax_error(self.document(path, keep=False).source.text)
            errors = () if error is None else ((error.line, error.reason),)
            self._remember(path, "errors", errors)
        return errors

    def save_index(self) -> None:
        if self._is_index_changed and not self.buffers:
            for path in self._index.keys() - self._digests.keys():
                if not os.path.exists(path):
                    del self._index[path]
            self.cache.save(key_for("index", self.root), self._index)
            self._is_index_changed = False

    def _facts(self, path: str) -> dict[str, Any]:
        if path not in self._index:
            return {}
        self.digest(path)
        facts: dict[str, Any] = self._index[path][2]
        return facts

    def _remember(self, path: str, name: str, fact: object) -> None:
        self._index[path][2][name] = fact
        self._is_index_changed = True

    def _note(self, path: str, status: tuple[int, ...] | None, digest: str) -> None:
        self._digests[path] = digest
        known = self._index.get(path)
        if known is None or known[:2] != (status, digest):
            self._index[path] = status, digest, known[2] if known and known[1] == digest else {}
            self._is_index_changed = True


def _outline_rows(paths: Sequence[str]) -> list[tuple[str, tuple[int, ...] | None, str, tuple[Any, ...]]]:
    from placelint.project.outline import outline_of

    rows = []
    for path in paths:
        status, content = _settled_status(path), read_content(path)
        outline = tuple(outline_of(Document(path, path, content)))
        rows.append((path, None if content.problem else status, content.digest, outline))
    return rows


def _settled_status(path: str) -> tuple[int, ...] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    if time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns) < _SETTLED_NANOSECONDS:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino
