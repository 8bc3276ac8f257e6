"""The lowered form of a document."""

from __future__ import annotations

from functools import cached_property

from placelint.project.files.cache import Cache
from placelint.project.files.documents import Document
from placelint.source import NotebookSource, Source
from placelint.syntax.notebook_unit import NotebookUnit
from placelint.syntax.tree import Block
from placelint.syntax.unit import RemoteParser, Unit, Unparsable


class _UnreadableUnit(Unit):
    """A file with no text is, to the interpreter, one that does not parse."""

    def __init__(self, source: Source, problem: Unparsable) -> None:
        super().__init__(source)
        self._problem = problem

    @cached_property
    def body(self) -> Block:
        raise Unparsable(self._problem.line, self._problem.reason)


def unit_of(document: Document, cache: Cache, parser: RemoteParser | None) -> Unit:
    if document.problem is not None:
        return _UnreadableUnit(document.source, document.problem)
    kind = NotebookUnit if isinstance(document.source, NotebookSource) else Unit
    return kind(document.source, cache if cache.is_enabled else None, parser)
