"""Tells code from strings and comments without parsing, so it also works on text that does not parse."""

from __future__ import annotations

import re
from collections.abc import Iterator

# An unclosed string runs to the end of its line or of the text, so no stretch is scanned twice.
_STRING_OR_COMMENT = re.compile(
    r"#[^\n]*+"
    r'|"""(?:[^"\\]++|\\.|"(?!""))*+(?:""")?'
    r"|'''(?:[^'\\]++|\\.|'(?!''))*+(?:''')?"
    r'|"(?:[^"\\\n]++|\\.)*+"?'
    r"|'(?:[^'\\\n]++|\\.)*+'?",
    re.DOTALL,
)


def comments(text: str) -> Iterator[tuple[int, str]]:
    """Each comment, with its offset."""
    for token in _STRING_OR_COMMENT.finditer(text):
        if token[0][0] == "#":
            yield token.start(), token[0]


def bare_code(text: str) -> str:
    """The text without its strings and comments. Line numbers are not kept."""
    return _STRING_OR_COMMENT.sub("", text)


def with_empty_strings(text: str) -> str:
    """Like `bare_code`, but each string leaves its quotes, so that the result parses."""
    return _STRING_OR_COMMENT.sub(lambda token: "" if token[0].startswith("#") else '"" ', text)
