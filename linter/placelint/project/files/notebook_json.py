"""The code of a notebook's cells where it lies in the JSON, so that the rest can stay as it is."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from typing import NamedTuple

from placelint.project.files.notebooks import cells_of

_STRING = re.compile(r'("(?:[^"\\]++|\\.)*+")(\s*+:)?')


class Strings(NamedTuple):
    """The JSON strings that hold one cell's code, each with its quotes."""

    found: list[re.Match[str]]
    is_list: bool


def code_strings(text: str) -> list[Strings]:
    """For each cell of any type. There are none if the text is not a notebook."""
    try:  # The JSON parser keeps no positions, so it is given each string's offset in its place.
        document = json.loads(
            _STRING.sub(lambda it: it[0] if it[2] else f'"{it.start()}"', text).lstrip("\ufeff")
        )
    except (ValueError, RecursionError):
        return []
    cells = []
    for cell in cells_of(document) or ():
        source = (cell.get("source") or cell.get("input")) if isinstance(cell, dict) else None
        offsets = source if isinstance(source, list) else [source]
        found = (_STRING.match(text, int(offset)) for offset in offsets if isinstance(offset, str))
        cells.append(Strings(list(filter(None, found)), isinstance(source, list)))
    return cells


def with_cell_texts(text: str, new: Mapping[int, str]) -> str:
    """Gives new code to cells that have some, by their numbers from 1, and writes it in the file's style."""
    cells, escapes = code_strings(text), text.isascii()
    for number in sorted(new, reverse=True):
        found, is_list = cells[number - 1]
        start, end = found[0].start(), found[-1].end()
        spellings = {json.loads(string[0]): string[0] for string in found}
        pieces = re.findall(r"[^\n]*\n|[^\n]+", new[number]) if is_list else [new[number]]
        written = (
            spellings.get(piece) or json.dumps(piece, ensure_ascii=escapes) for piece in pieces or [""]
        )
        text = text[:start] + _separator(text, found).join(written) + text[end:]
    return text


def _separator(text: str, found: list[re.Match[str]]) -> str:
    if len(found) > 1:
        return text[found[0].end() : found[1].start()]
    indent = text[len(text[: found[0].start()].rstrip()) : found[0].start()]
    return "," + (indent or " " * ('": ' in text))
