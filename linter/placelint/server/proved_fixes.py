"""The worker's proved fixes, as edits to the texts that the editor has."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator

from placelint.messages.findings import Fix, Span
from placelint.project.files.documents import Document, is_notebook, read_content
from placelint.project.fixes.applying import Fixed, Rewrite
from placelint.project.fixes.rewriting import changes_between, edits_between
from placelint.server.questions import Proved
from placelint.source import NotebookSource
from placelint.syntax.decoding import normalise


def for_the_editor(fixes: Iterable[Fix], open_paths: Container[str]) -> Proved:
    """Leaves out a fix that edits a closed notebook, whose cells the editor cannot address."""
    kept = tuple(
        fix
        for fix in fixes
        if all(edit.path in open_paths or not is_notebook(edit.path) for edit in fix.edits)
    )
    closed = [edit for fix in kept for edit in fix.edits if edit.path not in open_paths]
    documents = {edit.path: Document(edit.path, "", read_content(edit.path)) for edit in closed}
    places = ((edit.path, line) for edit in closed for line in (edit.line, edit.end_line))
    return Proved(kept, {(path, line): documents[path].line_text(line) for path, line in places})


def as_one_fix(fixed: Fixed) -> Iterator[Fix]:
    if edits := tuple(edit for rewrite in fixed.rewrites for edit in _edits(rewrite)):
        yield Fix("Make all of placelint's safe fixes", True, edits)


def _edits(rewrite: Rewrite) -> Iterator[Span]:
    path, old, new = rewrite
    source = Document(path, "", read_content(path, old)).source
    if not isinstance(source, NotebookSource):
        yield from edits_between(source, Document(path, "", read_content(path, new)).source.text)
        return
    cells = {cell.number: cell for cell in source.cells}
    for number, _, text in changes_between(old, new):
        first, last = cells[number].line, cells[number].end - 1
        yield Span(path, first, 1, last, len(source.line_text(last)) + 1, normalise(text).removesuffix("\n"))
