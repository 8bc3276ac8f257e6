"""The runs of lines in which two texts differ."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple


class Hunk(NamedTuple):
    """Lines keep their ends."""

    line: int  # Of the first old line, or of the one that the new lines go above.
    old: list[str]
    new: list[str]

    def narrowed(self) -> tuple[int, int, str]:
        """The start and end of what differs, from the start of `line`, and the text that replaces it."""
        before, after = "".join(self.old), "".join(self.new)
        head = _shared(before, after)
        tail = _shared(before[head:][::-1], after[head:][::-1])
        return head, len(before) - tail, after[head : len(after) - tail]


def hunks(old: str, new: str) -> Iterator[Hunk]:
    ours, theirs = lines_of(old), lines_of(new)
    for kind, first, last, new_first, new_last in SequenceMatcher(None, ours, theirs).get_opcodes():
        if kind != "equal":
            yield Hunk(first + 1, ours[first:last], theirs[new_first:new_last])


def _shared(one: str, other: str) -> int:
    """How many characters both start with."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(one), len(other)))


def lines_of(text: str) -> list[str]:
    """With their ends. Unlike `str.splitlines`, it splits only where Python's parser does."""
    return re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text)
