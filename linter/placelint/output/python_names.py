"""The names by which a program's source knows the result of a call."""

from __future__ import annotations

import re

from placelint.source import Stack

_ASSIGNED_TO = re.compile(r"\s*([^\W\d][\w.]*)\s*(?::[^=]+)?=\s*")


def python_names(stack: Stack) -> tuple[str, ...]:
    """`self.w = f()` gives `self.w` and `w`. A result that is returned at once has its caller's names."""
    for source, start, _ in stack.sites():
        line, column = source.position(start)
        before = source.line_text(line)[: column - 1]
        if target := _ASSIGNED_TO.fullmatch(before):
            return tuple(dict.fromkeys([target[1], target[1].rpartition(".")[2]]))
        if before.strip() != "return":
            break
    return ()
