"""Turns a Jupyter notebook into one Python text, a line for each line of its code cells."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from placelint.project.files.disk import decode_text
from placelint.project.files.ipython_syntax import Line, Translation, translate
from placelint.source import SHELL, Cell
from placelint.syntax.errors import Unparsable

_PRELUDE = f"from ipython_session import {SHELL}, display, get_ipython"
_BAD_CELL = "not a notebook cell: it has no known type, or no text"
_PYTHON_KERNEL = re.compile(r"python|pyspark|^$", re.IGNORECASE)
_TENSORFLOW = re.compile(r"tensorflow|keras", re.IGNORECASE)


class Notebook(NamedTuple):
    code: str
    written: list[str]  # Each line of `code` as the notebook has it.
    shifts: list[int]  # For each, how many columns further right the notebook has the code.
    cells: list[Cell]
    problems: list[Unparsable]


class _SavedCell(NamedTuple):
    number: int
    text: str | None  # None if the cell is damaged.
    may_raise: bool


def read_notebook(data: bytes) -> Notebook:
    """Raises Unparsable if the file is not a notebook. A cell that does not parse is left out."""
    saved, language = _contents(data)
    code, written, cells, problems = [Line(_PRELUDE)], [""], [], []
    if not _PYTHON_KERNEL.search(language):
        if any(_TENSORFLOW.search(cell.text or "") for cell in saved):
            # A line that starts with an import would not mark the file as a program.
            code = [Line(f"pass; {_PRELUDE}; {SHELL}.run_in_another_language({language!r})")]
        saved = []
    for number, text, may_raise in saved:
        lines, first = cell_lines(text or " "), len(code) + 1
        python = translate(lines) if text else Translation([Line("")], Unparsable(1, _BAD_CELL))
        if python.problem is not None:
            problems.append(
                Unparsable(len(code) + min(python.problem.line, len(lines)), python.problem.reason)
            )
        cells.append(Cell(number, first, len(lines), may_raise, first + python.header, python.body_kind))
        code += python.lines
        written += lines
    joined = "".join(f"{line.text}\n" for line in code)
    return Notebook(joined, written, [line.shift for line in code], cells, problems)


def cell_texts(content: bytes | str) -> dict[int, str]:
    """The code of each cell that has some, by its number. Raises Unparsable."""
    saved, _ = _contents(content.encode(errors="replace") if isinstance(content, str) else content)
    return {cell.number: cell.text for cell in saved if cell.text}


def cell_lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n") if text else []


def first_lines(cells: Iterable[list[str]]) -> list[int]:
    """Where each code cell starts in the one text. Line 1 is in no cell, and stands for them all."""
    return [*accumulate(map(len, cells), initial=2)][:-1]


def cells_of(document: object) -> list[object] | None:
    """In today's format, or in version 3."""
    match document:
        case {"cells": list(cells)} | {"worksheets": [{"cells": list(cells)}, *_]}:
            return cells
    return None


def _contents(data: bytes) -> tuple[list[_SavedCell], str]:
    """The cells that have code, and its language."""
    try:
        document = json.loads(decode_text(data).strip() or '{"cells": []}')
    except (ValueError, RecursionError) as problem:
        raise Unparsable(1, f"not a notebook: invalid JSON ({problem})") from None
    if (cells := cells_of(document)) is None:
        raise Unparsable(1, "not a notebook: it has no list of cells")
    saved = (_SavedCell(number, _code_of(cell), _may_raise(cell)) for number, cell in enumerate(cells, 1))
    return [cell for cell in saved if cell.text != ""], _language(document.get("metadata"))


def _language(metadata: object) -> str:
    match metadata:
        case {"language_info": {"name": str(language)}} | {"kernelspec": {"language": str(language)}}:
            return language
    return ""


def _code_of(cell: object) -> str | None:
    """None if the cell is damaged."""
    match cell:
        case {"cell_type": "code", **fields}:
            source = fields.get("source") or fields.get("input") or ""
            if isinstance(source, list | str) and all(isinstance(line, str) for line in source):
                return "".join(source)
        case {"cell_type": "markdown" | "raw" | "heading"}:
            return ""
    return None


def _may_raise(cell: object) -> bool:
    match cell:
        case {"metadata": {"tags": list(tags)}}:
            return "raises-exception" in tags
    return False
