"""Private. Source text and places in it, shared by every layer."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Final, Literal, NamedTuple, TypeAlias

# In a string that the analysis has computed, this character stands for a stretch that is unknown.
HOLE: Final = "\ufffc"
# In a notebook's text, the name whose methods stand for magics. The user never wrote those calls.
SHELL: Final = "__shell__"


class Source:
    """One file's decoded text, with every line ending turned into a newline."""

    def __init__(self, path: str, text: str, shown: str | None = None) -> None:
        self.path = path
        self.text = text
        self.shown = shown or path  # The path as messages print it.
        self.installed_in: str | None = None  # The installed package that holds it, unless it is the user's.

    def __repr__(self) -> str:
        return f"Source({self.shown!r})"

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(newline.end() for newline in re.finditer("\n", self.text))]

    def position(self, offset: int) -> tuple[int, int]:
        """The line and column of a code-point offset, both from 1."""
        line = bisect_right(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1

    def line_text(self, line: int) -> str:
        starts = self._line_starts
        return self.text[starts[line - 1] : starts[line] - 1 if line < len(starts) else None]


# What becomes of a cell below its magic. "held": it is Python that the cell does not run, such as a file that
# it writes. "scoped": it runs inside the magic, as a context manager. "unread": it is not read as Python.
BodyKind: TypeAlias = Literal["held", "scoped", "unread"]


class Cell(NamedTuple):
    """A code cell. Lines are those of the notebook's one text."""

    number: int  # Among all cells, from 1.
    line: int
    length: int
    may_raise: bool  # It is tagged so, and the notebook goes on after it.
    header: int  # The line of the magic that `body_kind` describes.
    body_kind: BodyKind | None

    @property
    def end(self) -> int:
        return self.line + self.length


class NotebookSource(Source):
    """A notebook's cells as one Python text. Columns and `line_text` are those that the user wrote."""

    def __init__(
        self,
        path: str,
        text: str,
        shown: str,
        cells: Sequence[Cell],
        written: Sequence[str],
        shifts: Sequence[int],
    ) -> None:
        super().__init__(path, text, shown)
        self.cells, self.written = cells, written
        self._shifts = shifts

    def position(self, offset: int) -> tuple[int, int]:
        line, column = super().position(offset)
        shift = self._shifts[line - 1] if line <= len(self._shifts) else 0
        return line, max(1, min(column + shift, len(self.line_text(line)) + 1))

    def line_text(self, line: int) -> str:
        return self.written[line - 1] if 0 < line <= len(self.written) else ""

    def is_plain(self, line: int) -> bool:
        """Whether the line is Python as it is written."""
        return self.line_text(line) == super().line_text(line)

    def cell_at(self, line: int) -> Cell | None:
        index = bisect_right(self.cells, line, key=lambda cell: cell.line) - 1
        return None if index < 0 else self.cells[index]


# Makes a named tuple from its fields in half the time of its constructor, for the few made at every step.
record_of: Final = tuple.__new__


class Site(NamedTuple):
    """A span of source, as code-point offsets."""

    source: Source
    start: int
    end: int

    @property
    def line(self) -> int:
        return self.source.position(self.start)[0]

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    def __str__(self) -> str:
        return f"{self.source.shown}:{self.line}"


def text_before(site: Site) -> str:
    """On the line where the site starts."""
    line, column = site.source.position(site.start)
    return site.source.line_text(line)[: column - 1]


def assigned_name(site: Site) -> str | None:
    """`x`, if the site's line starts `x = SITE`."""
    target = re.fullmatch(r"\s*([^\W\d][\w.]*)\s*(?::[^=]+)?=\s*", text_before(site))
    return target[1] if target else None


class Stack(NamedTuple):
    """The user's call stack, innermost first. Models and installed packages add no frames to it."""

    site: Site
    caller: Stack | None = None

    def sites(self) -> Iterator[Site]:
        frame: Stack | None = self
        while frame is not None:
            yield frame.site
            frame = frame.caller
