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
from placelint.server.session import OpenDocument


def path_of(uri: str, root: str) -> str | None:
    """A buffer that has no file yet stands in the root. None for other schemes, such as an old revision."""
    if uri.startswith("untitled:"):
        return os.path.join(root, f"{quote(uri, safe='')}.py")
    path = to_fs_path(uri)
    return os.path.realpath(path) if path and "\0" not in path else None


class Positions(NamedTuple):
    codec: PositionCodec
    documents: Mapping[str, OpenDocument]
    lines: Mapping[tuple[str, int], str] = {}  # As analysed. Any other line is read from its document.

    def uri(self, path: str) -> str:
        return self.documents[path].uri if path in self.documents else from_fs_path(path) or path

    def range(self, span: Span) -> types.Range:
        start = self._position(span.path, span.line, span.column)
        return types.Range(start, self._position(span.path, span.end_line, span.end_column))

    def location(self, span: Span) -> types.Location:
        return types.Location(self.uri(span.path), self.range(span))

    def line_and_column(self, path: str, position: types.Position) -> tuple[int, int]:
        within_line = types.Position(0, position.character)
        found = self.codec.position_from_client_units([self._text(path, position.line + 1)], within_line)
        return position.line + 1, found.character + 1

    def _position(self, path: str, line: int, column: int) -> types.Position:
        return types.Position(line - 1, self.codec.client_num_units(self._text(path, line)[: column - 1]))

    def _text(self, path: str, line: int) -> str:
        if (path, line) in self.lines:
            return self.lines[path, line]
        lines = self.documents[path].lines
        return lines[line - 1] if line <= len(lines) else ""
