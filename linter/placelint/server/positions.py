"""From paths and code points to the editor's URIs and units, and back."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote

from lsprotocol import types
from pygls.uris import from_fs_path, to_fs_path
from pygls.workspace import PositionCodec

from placelint.messages.findings import Span
from placelint.server.documents import OpenDocument, Part, code_points


def path_of(uri: str, root: str, suffix: str = ".py") -> str | None:
    """A buffer that has no file yet stands in the root. None for other schemes, such as an old revision."""
    if uri.startswith("untitled:"):
        return os.path.join(root, quote(uri, safe="") + suffix)
    path = to_fs_path(uri)
    return os.path.realpath(path) if path and "\0" not in path else None


class Positions(NamedTuple):
    codec: PositionCodec
    documents: Mapping[str, OpenDocument]
    lines: Mapping[tuple[str, int], str] = {}  # As analysed. Any other line is read from its document.

    def part(self, span: Span) -> Part | None:
        """The open file or cell in which the span starts."""
        return self.documents[span.path].part_at(span.line) if span.path in self.documents else None

    def uri(self, span: Span) -> str:
        return part.uri if (part := self.part(span)) else from_fs_path(span.path) or span.path

    def range(self, span: Span) -> types.Range:
        part = self.part(span)
        start = self._position(span.path, span.line, span.column, part)
        return types.Range(start, self._position(span.path, span.end_line, span.end_column, part))

    def location(self, span: Span) -> types.Location:
        return types.Location(self.uri(span), self.range(span))

    def line_and_column(self, part: Part, position: types.Position) -> tuple[int, int]:
        text = part.lines[position.line] if position.line < len(part.lines) else ""
        return part.first_line + position.line, code_points(text, position.character, self.codec) + 1

    def _position(self, path: str, line: int, column: int, part: Part | None) -> types.Position:
        if part is None:
            return types.Position(line - 1, self._units(self.lines.get((path, line), "")[: column - 1]))
        index = line - part.first_line
        if index < 0:  # What is said of a whole notebook is at line 1, above its first cell.
            return types.Position(0, 0)
        if index >= len(part.lines):
            return types.Position(len(part.lines) - 1, self._units(part.lines[-1]))
        return types.Position(index, self._units(part.lines[index][: column - 1]))

    def _units(self, text: str) -> int:
        return int(self.codec.client_num_units(text))
