"""Where the code of a notebook's cells lies in its JSON."""

from __future__ import annotations

import json
import re

_STRING = re.compile(r'("(?:[^"\\]++|\\.)*+")(\s*+:)?')
# One character of a JSON string. A surrogate pair is one, and so is a Windows line break.
_CHARACTER = re.compile(r"(?i:\\ud[89ab]..\\ud[c-f]..)|\\r\\n|\\u....|\\.|.")
_LINE_BREAKS = frozenset({r"\n", r"\r", r"\r\n"})


class NotebookLines:
    def __init__(self, text: str) -> None:
        self._text = text
        try:  # The JSON parser keeps no positions, so it is given each string's offset in its place.
            document = json.loads(_STRING.sub(lambda it: it[0] if it[2] else f'"{it.start()}"', text))
        except (ValueError, RecursionError):
            document = None
        match document:
            case {"cells": list(cells)} | {"worksheets": [{"cells": list(cells)}, *_]}:
                self._cells: list[object] = cells
            case _:
                self._cells = []

    def position(self, cell: int | None, line: int, column: int) -> tuple[int, int] | None:
        """The file's line and column for those of a cell, or None if there is none. All count from 1."""
        lines = self._offsets(self._cells[cell - 1]) if cell and cell <= len(self._cells) else []
        if not 0 < line <= len(lines) or not (offsets := lines[line - 1]):
            return None
        offset = offsets[min(column, len(offsets)) - 1]
        return self._text.count("\n", 0, offset) + 1, offset - self._text.rfind("\n", 0, offset)

    def _offsets(self, cell: object) -> list[list[int]]:
        """For each line of the cell: where each of its characters is written, and last where it ends."""
        source = (cell.get("source") or cell.get("input")) if isinstance(cell, dict) else None
        lines: list[list[int]] = [[]]
        end = None
        for start in source if isinstance(source, list) else [source]:
            if isinstance(start, str) and (string := _STRING.match(self._text, int(start))):
                end = string.end(1) - 1
                for character in _CHARACTER.finditer(self._text, string.start() + 1, end):
                    lines[-1].append(character.start())
                    if character[0] in _LINE_BREAKS:
                        lines.append([])
        if end is not None:
            lines[-1].append(end)
        return lines
