"""Turns a change to a notebook's one text into edits that each lie in one cell, as it is written."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate, groupby

from placelint.messages.findings import Span
from placelint.project.fixes.hunks import Hunk, hunks, lines_of
from placelint.source import SHELL, Cell, NotebookSource


def cell_edits(old: NotebookSource, new: str) -> list[Span]:
    """There are none if the cells cannot hold the change, as when it rewrites the line of a magic."""
    starts = list(accumulate(map(len, lines_of(old.text)), initial=0))
    pieces = [piece for hunk in hunks(old.text, new) for piece in _by_cell(hunk, old)]
    edits = [cell and _edit(hunk, cell, old, starts[hunk.line - 1]) for cell, hunk in pieces]
    cells = {cell for cell, _ in pieces if cell}
    kinds = {cell.body_kind for cell in cells}
    # Code that moves into or out of a file that a cell writes, or a timed cell, has other variables.
    if None in edits or "unread" in kinds or (len(cells) > 1 and kinds != {None}):
        return []
    return list(filter(None, edits))


def _by_cell(hunk: Hunk, source: NotebookSource) -> Iterator[tuple[Cell | None, Hunk]]:
    if not hunk.old:
        yield _home_of_insertion(hunk, source), hunk
        return
    numbers = range(hunk.line, hunk.line + len(hunk.old))
    parts = [(cell, list(lines)) for cell, lines in groupby(numbers, source.cell_at)]
    for cell, lines in parts:
        within = slice(lines[0] - hunk.line, lines[-1] + 1 - hunk.line)
        is_divisible = len(parts) == 1 or len(hunk.new) in (0, len(hunk.old))
        new = hunk.new if len(parts) == 1 else hunk.new[within]
        yield cell if is_divisible else None, Hunk(lines[0], hunk.old[within], new)


def _home_of_insertion(hunk: Hunk, source: NotebookSource) -> Cell | None:
    """Between two cells it is the second, unless they end a block of the first or a magic must lead."""
    below = source.cell_at(hunk.line)
    if below is None or hunk.line != below.line:
        return below
    stays_above = hunk.new[0].startswith((" ", "\t")) or source.line_text(hunk.line).startswith("%%")
    return source.cell_at(hunk.line - 1) if stays_above else below


def _edit(hunk: Hunk, cell: Cell, source: NotebookSource, offset: int) -> Span | None:
    def end_of(line: int) -> tuple[int, int]:
        return line, len(source.line_text(line)) + 1

    after, text = hunk.line + len(hunk.old), "".join(hunk.new)
    is_plain = all(map(source.is_plain, range(hunk.line, after)))
    if SHELL in text and not (hunk.old and len(hunk.old) == len(hunk.new) == 1):
        return None
    if not hunk.old or not hunk.new:
        if not is_plain:
            return None
        if after < cell.end:
            return Span(source.path, hunk.line, 1, after, 1, text)
        # A cell's last line has no end of its own, so the one before is taken instead.
        start = end_of(hunk.line - 1) if hunk.line > cell.line else (hunk.line, 1)
        return Span(source.path, *start, *end_of(after - 1), text and "\n" + text.removesuffix("\n"))
    first, last, text = hunk.narrowed()
    if last == len(whole := "".join(hunk.old)) or first == len(whole):  # It must end before the line does.
        first = min(first, len(whole) - 1)
        last, text = len(whole) - 1, "".join(hunk.new)[first:-1]
    span = Span(source.path, *source.position(offset + first), *source.position(offset + last), text)
    if is_plain:
        return span
    # On the line of a magic or a prompt, only code that is written as it is analysed can be changed.
    if len(hunk.old) > 1 or len(hunk.new) > 1 or SHELL in text:
        return None
    written = source.line_text(hunk.line)[span.column - 1 :]
    return span if written == whole[first:-1] else None
