"""Splits source text into logical lines without parsing it, and checks the limits on the way."""

from __future__ import annotations

import re
from bisect import bisect_left
from functools import cache
from typing import NamedTuple

from placelint.syntax import limits
from placelint.syntax.errors import Unparsable

_PLAIN = r"""[^#'"()\[\]{}\\%s]++"""
_SHORT_STRING = r"""(?<!\w)(?:'[^'\\\n]*+'(?!')|"[^"\\\n]*+"(?!"))"""
_FLAT = f"(?>(?:{_PLAIN % ''}|{_SHORT_STRING})*)"


def _skipper(stops: str) -> re.Pattern[str]:
    """Matches, maybe emptily, the code that needs no closer look."""
    return re.compile(rf"(?:{_PLAIN % stops}|{_SHORT_STRING}|\({_FLAT}\)|\[{_FLAT}\]|\\\n?)*")


_IN_LINE, _IN_BRACKETS, _IN_FIELD = _skipper(r"\n"), _skipper(""), _skipper(":")
_BLANK_LINES = re.compile(r"(?:[ \t\f]*+(?:#[^\n]*+)?(?:\n|\Z))*")
_INDENT = re.compile(r"[ \t\f]*")
_REST_OF_LINE = re.compile(r"[^\n]*")
_FORMAT_PREFIX = re.compile(r"\b(?:[ft]r?|r[ft])\Z", re.IGNORECASE)
_ELIF = re.compile(r"elif\b")
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


@cache
def _string_text(quote: str, prefix: str = "", in_specification: bool = False) -> re.Pattern[str]:
    """Matches a string's text up to its closing quote or, given an f-string's prefix, up to a brace."""
    stops = quote[0] + ("{}" if prefix else "") + (r"\n" if len(quote) == 1 else "")
    choices = [rf"[^\\{stops}]++"]
    if prefix and "r" not in prefix:
        choices.append(r"\\N\{[-\w ]*\}")
    choices.append(r"\\[^{}]?" if prefix else r"\\.")
    if len(quote) == 3:
        choices.append(f"{quote[0]}(?!{quote[1:]})")
    if prefix and not in_specification:
        choices.append(r"\{\{|\}")
    return re.compile(f"(?:{'|'.join(choices)})*", re.DOTALL)


class Line(NamedTuple):
    """A logical line, from its first token to its comment or newline."""

    indent: str
    start: int
    end: int


def logical_lines(text: str) -> list[Line]:
    """Raises Unparsable for an unclosed string or bracket, and for text beyond the limits."""
    limits.check_size(len(text))
    lines = _Scanner(text).lines()
    if len(lines) > limits.MAX_CHAIN:
        _check_elif_chains(text, lines)
    return lines


def templates_as_f_strings(text: str) -> str:
    """The text with the prefix of each template string turned into an f-string's."""
    scanner = _Scanner(text)
    scanner.lines()
    characters = list(text)
    for prefix in scanner.prefixes:
        characters[prefix.start() : prefix.end()] = prefix[0].lower().replace("t", "f")
    return "".join(characters)


def indented_with_spaces(text: str) -> str:
    """The text with the tabs in its indentation expanded, or as it is if Python would refuse their mix.

    Python asks only that the blocks be the same whether a tab is one column wide or up to eight.
    """
    kept: list[str] = []
    open_blocks, offset = [(0, 0)], 0
    for indent, start, _ in _Scanner(text).lines():
        counted = indent.rpartition("\f")[2]
        wide, narrow = len(counted.expandtabs(8)), len(counted)
        if wide > open_blocks[-1][0] and narrow > open_blocks[-1][1]:
            open_blocks.append((wide, narrow))
        while wide < open_blocks[-1][0]:
            open_blocks.pop()
        if (wide, narrow) != open_blocks[-1]:
            return text
        kept += text[offset : start - len(indent)], " " * wide
        offset = start
    return "".join(kept) + text[offset:]


def _check_elif_chains(text: str, lines: list[Line]) -> None:
    open_blocks = [(-1, 0)]  # The width of the indent, and the number of `elif`s that lead there.
    for indent, start, _ in lines:
        width, is_elif = len(indent), bool(_ELIF.match(text, start))
        continues_chain = is_elif or text.startswith(("else:", "else "), start)
        while open_blocks[-1][0] >= width + continues_chain:
            open_blocks.pop()
        open_blocks.append((width, open_blocks[-1][1] + is_elif))
        if open_blocks[-1][1] > limits.MAX_CHAIN:
            raise Unparsable.at(text, start, limits.TOO_LONG)


class _Scanner:
    """Each method takes an offset at which something starts, and returns the one at which it ends."""

    def __init__(self, text: str) -> None:
        self.prefixes: list[re.Match[str]] = []  # Of f-strings and template strings.
        self._text = text
        self._prose: list[tuple[int, int, str]] = []  # Comments and string text, with a stand-in for each.

    def _skip(self, pattern: re.Pattern[str], offset: int) -> int:
        skipped = pattern.match(self._text, offset)
        assert skipped is not None
        return skipped.end()

    def _error(self, offset: int, problem: str) -> Unparsable:
        return Unparsable.at(self._text, offset, f"syntax error: {problem}")

    def lines(self) -> list[Line]:
        text, lines, end = self._text, [], 0
        while (margin := self._skip(_BLANK_LINES, end)) < len(text):
            start = self._skip(_INDENT, margin)
            end = self._code(start, _IN_LINE, 0)
            if text.startswith((")", "]", "}"), end):
                raise self._error(end, f"unmatched {text[end]!r}")
            if end - start > limits.MAX_CHAIN:
                self._check_chains(start, end)
            lines.append(Line(text[margin:start], start, end))
        return lines

    def _check_chains(self, start: int, end: int) -> None:
        pieces: list[str] = []
        offset = start
        for prose_start, prose_end, stand_in in self._prose[bisect_left(self._prose, (start,)) :]:
            pieces += self._text[offset:prose_start], stand_in
            offset = prose_end
        if reason := limits.exceeded_limit("".join(pieces) + self._text[offset:end]):
            raise Unparsable.at(self._text, start, reason)

    def _code(self, offset: int, skipper: re.Pattern[str], depth: int) -> int:
        if depth > limits.MAX_NESTING:
            raise Unparsable.at(self._text, offset, limits.TOO_DEEP)
        while True:
            offset = self._skip(skipper, offset)
            character = self._text[offset : offset + 1]
            if character in _CLOSERS:
                offset = self._close(offset, self._code(offset + 1, _IN_BRACKETS, depth + 1))
            elif character in ("'", '"'):
                offset = self._string(offset, depth)
            elif character == "#" and depth:
                comment, offset = offset, self._skip(_REST_OF_LINE, offset)
                self._prose.append((comment, offset, ""))
            else:
                return offset

    def _close(self, opening: int, offset: int) -> int:
        opener = self._text[opening]
        if not self._text.startswith(_CLOSERS[opener], offset):
            raise self._error(opening, f"{opener!r} was never closed")
        return offset + 1

    def _string(self, start: int, depth: int) -> int:
        text = self._text
        quote = text[start] * (3 if text.startswith(text[start] * 3, start) else 1)
        prefix = _FORMAT_PREFIX.search(text, max(start - 2, 0), start)
        if prefix:
            self.prefixes.append(prefix)
            self._prose.append((start, start + len(quote), '""'))
            end = self._formatted_text(start + len(quote), quote, prefix[0].lower(), depth)
            self._prose.append((end, end + len(quote), " "))
        else:
            end = self._skip(_string_text(quote), start + len(quote))
            self._prose.append((start, end + len(quote), '""'))
        if not text.startswith(quote, end):
            raise self._error(start, "unterminated string")
        return end + len(quote)

    def _formatted_text(
        self, offset: int, quote: str, prefix: str, depth: int, in_specification: bool = False
    ) -> int:
        while True:
            opening = self._skip(_string_text(quote, prefix, in_specification), offset)
            self._prose.append((offset, opening, " "))
            if not self._text.startswith("{", opening):
                return opening
            offset = self._code(opening + 1, _IN_FIELD, depth + 1)
            if self._text.startswith(":", offset):
                offset = self._formatted_text(offset + 1, quote, prefix, depth + 1, in_specification=True)
            offset = self._close(opening, offset)
