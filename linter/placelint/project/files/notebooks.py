"""Turns a Jupyter notebook into one Python text, a line for each line of its code cells."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from placelint.project.files.disk import decode_text
from placelint.project.files.syntax_errors import syntax_error
from placelint.syntax.comments import bare_code
from placelint.syntax.errors import Unparsable

# Makes unbound names unknown, not errors: IPython's own, and those from `%run` or a broken cell.
_PRELUDE = "from IPython import *"
_BAD_CELL = "not a notebook cell: it has no known type, or no text"
_PYTHON_CELL_MAGICS = frozenset({"capture", "prun", "time", "timeit"})
_MAGIC = re.compile(r"(?P<indent>[ \t]*)(?P<target>[\w.]+(?: *, *[\w.]+)* *= *)?(?P<command>[%!?].*)")
_HELP = re.compile(r"(?P<indent>[ \t]*)[\w.*]+\?\??\s*")
_AUTOMAGIC = re.compile(r"(?:cat|cd|conda|cp|ls|matplotlib|mkdir|mv|pip|rm) +[\w./~-].*")
_ENVIRONMENT = re.compile(r"%(?:set_)?env +(\w+)(?: *= *| +)([^${]*?)\s*")


class Notebook(NamedTuple):
    code: str
    written: list[str]  # Each line of `code` as the notebook has it.
    cells: list[tuple[int, int]]  # The first line of each code cell, and its number among all cells.
    problems: list[Unparsable]


def read_notebook(data: bytes) -> Notebook:
    """Raises Unparsable if the file is not a notebook. A cell that does not parse is left out."""
    code, written, cells, problems = [_PRELUDE], [""], [], []
    for number, text in _code_cells(data):
        lines = cell_lines(text or " ")
        python, problem = (lines, Unparsable(1, _BAD_CELL)) if text is None else _cell_as_python(lines)
        if problem is not None:
            problems.append(Unparsable(len(code) + min(problem.line, len(lines)), problem.reason))
        cells.append((len(code) + 1, number))
        code += python
        written += lines
    return Notebook("\n".join(code) + "\n", written, cells, problems)


def cell_lines(text: str) -> list[str]:
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n") if text else []


def first_lines(cells: Iterable[list[str]]) -> list[int]:
    """Where each code cell starts in the one text. Line 1 is in no cell, and stands for them all."""
    return [*accumulate(map(len, cells), initial=2)][:-1]


def _code_cells(data: bytes) -> list[tuple[int, str | None]]:
    try:
        document = json.loads(decode_text(data).strip() or '{"cells": []}')
    except (ValueError, RecursionError) as problem:
        raise Unparsable(1, f"not a notebook: invalid JSON ({problem})") from None
    match document:
        case {"cells": list(cells)} | {"worksheets": [{"cells": list(cells)}, *_]}:
            if not _is_python(document.get("metadata")):
                return []
            return [(number, text) for number, text in enumerate(map(_code_of, cells), 1) if text != ""]
    raise Unparsable(1, "not a notebook: it has no list of cells")


def _is_python(metadata: object) -> bool:
    match metadata:
        case {"language_info": {"name": str(language)}} | {"kernelspec": {"language": str(language)}}:
            return "python" in language.lower() or not language
    return True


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


def _cell_as_python(lines: list[str]) -> tuple[list[str], Unparsable | None]:
    nothing = [""] * len(lines)
    first = next((line for line in lines if line.strip()), "")
    magic = re.match(r"\s*%%(\w*)", first)
    if magic and magic[1] not in _PYTHON_CELL_MAGICS:
        return nothing, None
    indent = first[: len(first) - len(first.lstrip())]
    python = _without_magics([line.removeprefix(indent) for line in lines])
    problem = syntax_error("\n".join(python) + "\n")
    return (nothing if problem else python), problem


def _without_magics(lines: list[str]) -> list[str]:
    python: list[str] = []
    statement_start, is_continued = 0, False
    for line in lines:
        replacement = "" if is_continued else _magic_as_python(line)
        if replacement is not None and (is_continued or _is_complete(python[statement_start:])):
            python.append(replacement)
            statement_start, is_continued = len(python), line.endswith("\\")
        else:
            python.append(line)
    return python


def _is_complete(lines: list[str]) -> bool:
    """Whether a statement may start here. Inside brackets or a string, `%` and `!=` are plain Python."""
    code = bare_code("\n".join([*lines, "$"]))
    is_open = sum(map(code.count, "([{")) > sum(map(code.count, ")]}"))
    return code.endswith("$") and not code.endswith("\\\n$") and not is_open


def _magic_as_python(line: str) -> str | None:
    if _AUTOMAGIC.fullmatch(line) and not re.match(r"\w+ +(?:[-/]|//)(?:=| )", line):
        return "pass"
    if asked := _HELP.fullmatch(line):
        return f"{asked['indent']}pass"
    magic = _MAGIC.fullmatch(line)
    if magic is None:
        return None
    indent, target, command = magic["indent"], magic["target"] or "", magic["command"]
    if command.startswith("%time ") and not command.endswith("\\"):  # Same width, so columns stay right.
        return f"{indent}{target}{' ' * 6 if target else 'pass; '}{command[6:]}"
    if target:
        return f"{indent}{target}get_ipython()"
    if setting := _ENVIRONMENT.fullmatch(command):
        return f"{indent}import os; os.environ[{setting[1]!r}] = {setting[2]!r}"
    if re.match(r"%tensorflow_version +1", command):
        return f"{indent}import tensorflow.contrib as _"
    return f"{indent}pass"
