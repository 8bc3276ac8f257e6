"""Between edits of the text that is analysed, and a file's own bytes."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from json import detect_encoding
from typing import NamedTuple

from placelint.messages.findings import Span
from placelint.project.files.documents import Document, is_notebook, read_content
from placelint.project.files.notebook_json import with_cell_texts
from placelint.project.files.notebooks import cell_texts
from placelint.project.fixes.cell_edits import cell_edits
from placelint.project.fixes.hunks import hunks, lines_of
from placelint.source import NotebookSource, Source
from placelint.syntax.decoding import encoding_of

_LINE_END = re.compile(r"\r\n|\r|\n")


class CellChange(NamedTuple):
    number: int
    old: str
    new: str


def edits_between(old: Source, new: str) -> Iterator[Span]:
    """One for each run of changed lines, narrowed to what differs. Its message is the new text."""
    if isinstance(old, NotebookSource):
        yield from cell_edits(old, new)
        return
    starts = list(accumulate(map(len, lines_of(old.text)), initial=0))
    for hunk in hunks(old.text, new):
        offset, (start, end, text) = starts[hunk.line - 1], hunk.narrowed()
        yield Span(old.path, *old.position(offset + start), *old.position(offset + end), text)


def rewritten(path: str, content: bytes | str, edits: Sequence[Span]) -> bytes | str | None:
    """A file's bytes or an editor's text with the edits made, or None if it cannot hold them."""
    if is_notebook(path):
        return _rewritten_notebook(path, content, edits)
    if isinstance(content, str):
        return with_edits(content, edits)
    encoding = encoding_of(content)
    text = content.decode(encoding)
    try:
        # A few encodings have two spellings for one character, and would change text that was not edited.
        return with_edits(text, edits).encode(encoding) if text.encode(encoding) == content else None
    except UnicodeEncodeError:
        return None


def _rewritten_notebook(path: str, content: bytes | str, edits: Sequence[Span]) -> bytes | str | None:
    """Only the strings of the edited cells change."""
    before = Document(path, path, read_content(path, content))
    source, texts = before.source, cell_texts(content)
    assert isinstance(source, NotebookSource)
    new = {
        cell.number: with_edits(texts[cell.number], [_from_line(cell.line, edit) for edit in own])
        for cell, own in groupby(sorted(edits), lambda edit: source.cell_at(edit.line))
        if cell is not None
    }
    result: bytes | str
    if isinstance(content, str):
        result = with_cell_texts(content, new)
    else:
        encoding = _json_encoding(content)
        try:
            text = content.decode(encoding, "surrogateescape")
            result = with_cell_texts(text, new).encode(encoding, "surrogateescape")
        except UnicodeError:
            return None
    after = Document(path, path, read_content(path, result))
    is_faithful = after.problem is None and all(cell_texts(result).get(at, "") == new[at] for at in new)
    return result if is_faithful and len(after.problems) <= len(before.problems) else None


def _json_encoding(content: bytes) -> str:
    """One that gives the same bytes back, whichever their order."""
    encoding = detect_encoding(content)
    is_big_endian = content.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE))
    return f"{encoding}-{'be' if is_big_endian else 'le'}" if encoding in ("utf-16", "utf-32") else encoding


def _from_line(first: int, edit: Span) -> Span:
    return edit._replace(line=edit.line - first + 1, end_line=edit.end_line - first + 1)


def changes_by(edits: Sequence[Span], source: NotebookSource) -> Iterator[CellChange]:
    for cell, own in groupby(sorted(edits), lambda edit: source.cell_at(edit.line)):
        if cell is not None:
            old = "\n".join(source.written[cell.line - 1 : cell.end - 1])
            yield CellChange(cell.number, old, with_edits(old, [_from_line(cell.line, edit) for edit in own]))


def changes_between(old: bytes | str, new: bytes | str) -> Iterator[CellChange]:
    """For two states of one notebook's file."""
    after = cell_texts(new)
    for number, text in cell_texts(old).items():
        if text != after.get(number, ""):
            yield CellChange(number, text, after.get(number, ""))


def with_edits(text: str, edits: Sequence[Span]) -> str:
    """New lines end as the line that they go into does."""
    ends = list(_LINE_END.finditer(text))
    starts = [int(text.startswith("\ufeff")), *(end.end() for end in ends)]
    for edit in sorted(edits, reverse=True):
        newline = ends[min(edit.line, len(ends)) - 1][0] if ends else "\n"
        start, end = starts[edit.line - 1] + edit.column - 1, starts[edit.end_line - 1] + edit.end_column - 1
        text = text[:start] + edit.message.replace("\n", newline) + text[end:]
    return text
