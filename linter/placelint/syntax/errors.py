"""The one exception that the syntax layer raises."""

from __future__ import annotations


class Unparsable(Exception):
    """Source that cannot be lowered: the line, from 1, and a cause fit to show to the user."""

    def __init__(self, line: int, reason: str) -> None:
        super().__init__(line, reason)
        self.line = line
        self.reason = reason

    def __str__(self) -> str:
        return f"line {self.line}: {self.reason}"

    @classmethod
    def at(cls, text: str, offset: int, reason: str) -> Unparsable:
        return cls(text.count("\n", 0, offset) + 1, reason)
