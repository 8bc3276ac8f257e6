"""Fixes as unified diffs."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from difflib import unified_diff

from placelint.messages.findings import Fix
from placelint.output.terminal import Style, printable
from placelint.project.files.documents import is_notebook
from placelint.project.fixes.applying import Rewrite
from placelint.project.fixes.hunks import lines_of
from placelint.project.fixes.rewriting import CellChange, changes_between, changes_by, with_edits
from placelint.project.results import Sources
from placelint.source import NotebookSource

_ROLES = {"---": "strong", "+++": "strong", "@@": "frame", "-": "error", "+": "good"}


def fix_diff(fix: Fix, sources: Sources, context: int = 3) -> str:
    """`sources` are those of the result that the fix's finding is in."""
    diffs = []
    for path in dict.fromkeys(edit.path for edit in fix.edits):
        source, name = sources.document(path).source, sources.place(path, 1).path
        edits = [edit for edit in fix.edits if edit.path == path]
        if isinstance(source, NotebookSource):
            diffs.append(_cell_diffs(name, changes_by(edits, source), context))
        else:
            diffs.append(_text_diff(name, source.text, with_edits(source.text, edits), context))
    return "".join(diffs)


def rewrite_diff(rewrite: Rewrite, sources: Sources) -> bytes:
    """In the file's own encoding. Latin-1 takes any bytes to text and back."""
    if is_notebook(rewrite.path):
        diff = _cell_diffs(sources.place(rewrite.path, 1).path, changes_between(rewrite.old, rewrite.new))
        return diff.encode(errors="replace")
    name, old, new = (
        (each if isinstance(each, bytes) else os.fsencode(each)).decode("latin-1")
        for each in (sources.place(rewrite.path, 1).path, rewrite.old, rewrite.new)
    )
    return _text_diff(name, old, new).encode("latin-1")


def _cell_diffs(name: str, changes: Iterable[CellChange], context: int = 3) -> str:
    """For people to read: a diff of the JSON would bury the code in quotes."""

    def ended(text: str) -> str:
        return text if not text or text.endswith("\n") else f"{text}\n"

    return "".join(
        _text_diff(f"{name}:cell {number}", ended(old), ended(new), context) for number, old, new in changes
    )


def _text_diff(name: str, old: str, new: str, context: int = 3) -> str:
    """Each line keeps its own ending, so that `patch -p0` takes the result."""
    lines = unified_diff(lines_of(old), lines_of(new), name, name, n=context)
    return "".join(
        line if line[-1] in "\r\n" else f"{line}\n\\ No newline at end of file\n" for line in lines
    )


def shown_lines(diff: str, style: Style) -> Iterator[str]:
    """For a terminal."""
    for line in lines_of(diff):
        role = next((role for start, role in _ROLES.items() if line.startswith(start)), None)
        text = printable(line.rstrip("\r\n").expandtabs(4))
        yield style.paint(text, role) if role else text
