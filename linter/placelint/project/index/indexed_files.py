"""Each file's outline and syntax errors, worked out once for its content and kept between runs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import cast

from placelint.project.files.cache import Cache
from placelint.project.files.documents import Document, read_content
from placelint.project.files.file_system import Files, Memory, Status, settled_status
from placelint.project.index.outline import Outline

_FEWEST_OUTLINES_FOR_WORKERS = 200
_OUTLINES_IN_A_BATCH = 40


class IndexedFiles(Files):
    def __init__(
        self, root: str, cache: Cache, memory: Memory, buffers: Mapping[str, bytes | str], workers: int
    ) -> None:
        super().__init__(root, cache, memory, buffers)
        self._workers = workers
        self._outlines: dict[str, Outline] = {}

    def outline(self, path: str) -> Outline:
        if path not in self._outlines:
            stored = self._facts(path).get("outline")
            if stored is None:
                from placelint.project.index.scanning import outline_of

                stored = tuple(outline_of(self.document(path, keep=False)))
                self._remember(path, "outline", stored)
            self._outlines[path] = Outline._make(cast(Outline, stored))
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
        for _, rows in spread(_outline_rows, batches.__getitem__, len(batches), self._workers):
            for path, status, digest, outline in () if isinstance(rows, Death) else rows:
                self._note(path, status, digest)
                self._remember(path, "outline", outline)

    def has_outline(self, path: str) -> bool:
        return "outline" in self._facts(path)

    def syntax_errors(self, path: str) -> tuple[tuple[int, str], ...]:
        errors = cast("tuple[tuple[int, str], ...] | None", self._facts(path).get("errors"))
        if errors is None:
            from placelint.project.files.syntax_errors import syntax_error

            error = syntax_error(self.document(path, keep=False).source.text)
            errors = () if error is None else ((error.line, error.reason),)
            self._remember(path, "errors", errors)
        return errors


def _outline_rows(paths: Sequence[str]) -> list[tuple[str, Status | None, str, tuple[object, ...]]]:
    from placelint.project.index.scanning import outline_of

    rows = []
    for path in paths:
        status, content = settled_status(path), read_content(path)
        outline = tuple(outline_of(Document(path, path, content)))
        rows.append((path, None if content.problem else status, content.digest, outline))
    return rows
