"""Cuts function bodies and docstrings out of a module, so that each piece is parsed only when needed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from placelint.syntax.scanner import Line

_DEF = re.compile(r"(?:async[ \t]+)?def[ \t]")
# A docstring with a backslash is left in, since a bad escape is a syntax error.
_DOCSTRING = re.compile(r"""[rRuU]?(["'])\1\1(?:[^"'\\]++|(?!\1\1\1)["'])*\1\1\1(?=[ \t]*\n)""")


class Cut(NamedTuple):
    """Whole statements, from the first token to the last, which the parser sees as one `pass`."""

    start: int
    end: int
    is_body: bool


def docstring_cuts(text: str, start: int) -> list[Cut]:
    """The cut for the statement that starts here, if it is a docstring."""
    docstring = _DOCSTRING.match(text, start)
    return [Cut(start, docstring.end(), is_body=False)] if docstring else []


def module_cuts(text: str, lines: list[Line]) -> list[Cut]:
    """The bodies of the outermost functions, and the docstrings outside them."""
    if any("\f" in indent or text[start] == "\\" for indent, start, _ in lines):
        return []  # Such a line's indentation is not what it seems.
    return list(_cuts(text, lines))


def _cuts(text: str, lines: list[Line]) -> Iterator[Cut]:
    index = 0
    while index < len(lines):
        line = lines[index]
        index += 1
        if not _DEF.match(text, line.start):
            yield from docstring_cuts(text, line.start)
        elif text[line.start : line.end].rstrip().endswith(":"):
            after = _end_of_body(lines, index, line.indent)
            if after is None:
                return
            last = lines[after - 1]
            end = last.start + len(text[last.start : last.end].rstrip(" \t\f\\\n;"))
            yield Cut(lines[index].start, end, is_body=True)
            index = after


def _end_of_body(lines: list[Line], first: int, outer: str) -> int | None:
    """The index of the line after a body, or None if the indentation leaves it in doubt."""
    indent = lines[first].indent if first < len(lines) else outer
    if indent == outer or not indent.startswith(outer):
        return None
    for index in range(first + 1, len(lines)):
        if not lines[index].indent.startswith(indent):
            return index if outer.startswith(lines[index].indent) else None
    return len(lines)


def without(cuts: Iterable[Cut], text: str, start: int, end: int) -> str:
    """The text from start to end, with `pass` in the place of each cut."""
    kept = []
    for cut in cuts:
        kept.append(text[start : cut.start])
        start = cut.end
    return "pass".join([*kept, text[start:end]])
