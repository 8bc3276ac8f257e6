"""The texts that the editor has open: files, and notebooks with their cells."""

from __future__ import annotations

import json
import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Final

from lsprotocol import types
from pygls.workspace import PositionCodec

from placelint.project.files.notebooks import cell_lines, first_lines

_LINE_END: Final = re.compile("\r\n|\r|\n")


@dataclass(frozen=True)
class Part:
    """What the editor names by one URI: a whole file, or a cell."""

    uri: str
    version: int
    text: str
    first_line: int = 1  # In the text that is analysed, where a notebook's cells follow one another.

    @cached_property
    def lines(self) -> list[str]:
        return _LINE_END.split(self.text.removeprefix("\ufeff"))

    @property
    def newline(self) -> str:
        return "\r\n" if "\r\n" in self.text else "\n"


@dataclass(frozen=True)
class OpenDocument:
    uri: str
    text: str  # What the file would hold if it were saved.
    parts: tuple[Part, ...]  # Of a notebook, the code cells.

    def part_at(self, line: int) -> Part:
        written = self._written
        return written[max(0, bisect_right(written, line, key=lambda part: part.first_line) - 1)]

    def line_text(self, line: int) -> str:
        part = self.part_at(line)
        return part.lines[line - part.first_line] if 0 <= line - part.first_line < len(part.lines) else ""

    @cached_property
    def joined_text(self) -> str:
        """The parts as one text, with each line at the number that the analysis gives it."""
        last = self._written[-1]
        return "\n".join(map(self.line_text, range(1, last.first_line + len(last.lines))))

    @cached_property
    def _written(self) -> list[Part]:
        return [part for part in self.parts if part.text] or [*self.parts[:1]] or [Part(self.uri, 0, "")]


def open_file(uri: str, version: int, text: str) -> OpenDocument:
    return OpenDocument(uri, text, (Part(uri, version, text),))


def open_notebook(
    notebook: types.NotebookDocument, texts: Mapping[str, types.TextDocumentItem]
) -> OpenDocument:
    """`texts` has the cells by URI. Those that are not code still count, since messages number them all."""
    saved: list[object] = []
    code = []
    for cell in notebook.cells:
        item = texts.get(cell.document)
        if item is not None and cell.kind == types.NotebookCellKind.Code and _is_for_ipython(item):
            code.append(item)
            saved.append(
                {"cell_type": "code", "source": item.text, "metadata": _saved(cell.metadata, "tags")}
            )
        else:
            saved.append({"cell_type": "raw"})
    starts = first_lines(cell_lines(item.text) for item in code)
    parts = (Part(item.uri, item.version, item.text, start) for item, start in zip(code, starts, strict=True))
    metadata = _saved(notebook.metadata, "kernelspec", "language_info")
    return OpenDocument(notebook.uri, json.dumps({"cells": saved, "metadata": metadata}), tuple(parts))


def _is_for_ipython(cell: types.TextDocumentItem) -> bool:
    """An editor gives a cell that starts with `%%bash` the language of its body."""
    return cell.language_id in ("python", "ipython") or cell.text.lstrip().startswith("%%")


def _saved(metadata: object, *keys: str) -> dict[str, object]:
    """VS Code nests what the file holds under `metadata`, and its older versions under `custom` too."""
    for wrapper in ("custom", "metadata"):
        if isinstance(metadata, dict) and wrapper in metadata:
            metadata = metadata[wrapper]
    return {key: metadata[key] for key in keys if key in metadata} if isinstance(metadata, dict) else {}


def changed_text(
    text: str, changes: Iterable[types.TextDocumentContentChangeEvent], codec: PositionCodec
) -> str:
    """pygls would do this by Python's idea of a line, which a form feed ends too."""
    for change in changes:
        if isinstance(change, types.TextDocumentContentChangePartial):
            start, end = (_offset(text, place, codec) for place in (change.range.start, change.range.end))
            text = text[:start] + change.text + text[end:]
        else:
            text = change.text
    return text


def _offset(text: str, position: types.Position, codec: PositionCodec) -> int:
    starts = [0, *(end.end() for end in _LINE_END.finditer(text))]
    if position.line >= len(starts):
        return len(text)
    start = starts[position.line]
    return start + code_points(_LINE_END.split(text[start:], 1)[0], position.character, codec)


def code_points(line: str, units: int, codec: PositionCodec) -> int:
    """How many of the line's characters fit in so many of the editor's units."""
    return bisect_right(range(1, len(line) + 1), units, key=lambda end: codec.client_num_units(line[:end]))
