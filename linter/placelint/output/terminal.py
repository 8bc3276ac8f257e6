"""Text that is safe to print on a terminal, and colour."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from typing import NamedTuple, TextIO

# Control characters, line separators, marks that reorder text, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# GitHub's runner obeys `::name::` at the start of a line, and `##[name]` anywhere. Azure's has `##vso[`.
_RUNNER_COMMAND = re.compile(r"^\s*:(?=:(?!: ))|##(?:vso)?\[")
_CODES = {"error": "1;31", "warning": "1;33", "frame": "1;34", "strong": "1", "faint": "2", "good": "32"}


class Style(NamedTuple):
    """How much to say, and whether in colour."""

    color: bool = False
    verbose: bool = False
    quiet: bool = False

    def paint(self, text: str, role: str) -> str:
        return f"\x1b[{_CODES[role]}m{text}\x1b[0m" if self.color and text else text


def wants_color(stream: TextIO, choice: str) -> bool:
    if choice != "auto":
        return choice == "always"
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (stream.isatty() and os.environ.get("TERM") != "dumb")


def printable(text: str) -> str:
    """One line, with escapes in place of the characters that a terminal would act on."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def as_text(lines: Iterable[str]) -> str:
    """Ends each line, and escapes what the runner of a CI job would take for a command to itself."""
    return "".join(_RUNNER_COMMAND.sub(_with_last_escaped, line) + "\n" for line in lines)


def _with_last_escaped(found: re.Match[str]) -> str:
    return f"{found[0][:-1]}\\x{ord(found[0][-1]):x}"


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    from unicodedata import combining, east_asian_width

    return sum(0 if combining(char) else 2 if east_asian_width(char) in "WF" else 1 for char in text)


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
