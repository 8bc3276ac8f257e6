"""Where the code of a notebook's cells lies in its JSON."""

from __future__ import annotations

import re

from placelint.project.files.notebook_json import Strings, code_strings

# One character of a JSON string. A surrogate pair is one, and so is a Windows line break.
_CHARACTER = re.compile(r"(?i:\\ud[89ab]..\\ud[c-f]..)|\\r\\n|\\u....|\\.|.")
_LINE_BREAKS = frozenset({r"\n", r"\r", r"\r\n"})


class NotebookLines:
    def __init__(self, text: str) -> None:
        self._text = text
        self._cells = code_strings(text)

    def position(self, cell: int | None, line: int, column: int) -> tuple[int, int] | None:
        """The file's line and column for those of a cell, or None if there is none. All count from 1."""
        lines = self._offsets(self._cells[cell - 1]) if cell and cell <= len(self._cells) else []
        if not 0 < line <= len(lines) or not (offsets := lines[line - 1]):
            return None
        offset = offsets[min(column, len(offsets)) - 1]
        return self._text.count("\n", 0, offset) + 1, offset - self._text.rfind("\n", 0, offset)

    def _offsets(self, cell: Strings) -> list[list[int]]:
        """For each line of the cell: where each of its characters is written, and last where it ends."""
        lines: list[list[int]] = [[]]
        end = None
        for string in cell.found:
            end = string.end() - 1
            for character in _CHARACTER.finditer(self._text, string.start() + 1, end):
                lines[-1].append(character.start())
                if character[0] in _LINE_BREAKS:
                    lines.append([])
        if end is not None:
            lines[-1].append(end)
        return lines
