"""Follows source a line at a time, to tell where a statement may start. The text need not parse."""

from __future__ import annotations

from typing import NamedTuple

from placelint.syntax.comments import bare_code

_QUOTES = ("", '"', "'", '"""', "'''")


class Unclosed(NamedTuple):
    """What the lines so far have left open."""

    quote: str = ""
    brackets: int = 0
    is_continued: bool = False  # By a backslash.

    def after(self, line: str) -> Unclosed:
        text = f"{self.quote} {line}\n"
        # The open string is the one that a quote would close, so that a `$` after it is code.
        quote = next((each for each in _QUOTES if bare_code(f"{text}{each}$").endswith("$")), "")
        code = bare_code(text)
        brackets = self.brackets + sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
        return Unclosed(quote, max(brackets, 0), code.endswith("\\\n"))
