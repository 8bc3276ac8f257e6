"""Finds positions by stepping through the source text, token by token, in step with libcst's tree."""

from __future__ import annotations

import re
import sys
import unicodedata
from collections.abc import Callable
from typing import Concatenate, ParamSpec, TypeVar

import libcst as cst

from placelint.syntax.diagnosis import syntax_error
from placelint.syntax.tree import Syntax

_Fields = ParamSpec("_Fields")
_Kind = TypeVar("_Kind", bound=Syntax)

_BLANKS = re.compile(r"(?:[ \t\f\n\\]+|#[^\n]*)*")
# No node starts with a separator, so the cursor steps over those too.
_BLANKS_AND_SEPARATORS = re.compile(r"(?:[ \t\f\n\\,;]+|#[^\n]*)*")


class Cursor:
    """A place in the text, just after the last token taken."""

    def __init__(self, text: str, offset: int, private_prefix: str) -> None:
        self.text = text
        self.offset = offset
        self.private_prefix = private_prefix  # "_Outer" inside `class Outer`, otherwise empty.

    def _after(self, pattern: re.Pattern[str]) -> int:
        skipped = pattern.match(self.text, self.offset)
        assert skipped is not None
        return skipped.end()

    def next_start(self) -> int:
        """Moves to the start of the next token, which the caller must then take."""
        self.offset = self._after(_BLANKS_AND_SEPARATORS)
        return self.offset

    def after_blanks(self) -> int:
        return self._after(_BLANKS)

    def take(self, token: str) -> None:
        if self.text.startswith(token, self.offset):
            self.offset += len(token)
        elif not self.take_if(token):
            # libcst lets through a few things that Python refuses, such as `<>`.
            raise syntax_error(self.text, self.next_start(), f"expected {token!r}")

    def take_if(self, token: str) -> bool:
        start = self._after(_BLANKS_AND_SEPARATORS)
        if not self.text.startswith(token, start):
            return False
        self.offset = start + len(token)
        return True

    def take_each(self, token: str, count: int) -> None:
        for _ in range(count):
            self.take(token)

    def take_trailing_comma(self) -> bool:
        start = self.after_blanks()
        if not self.text.startswith(",", start):
            return False
        self.offset = start + 1
        return True

    def identifier(self, node: cst.Name) -> str:
        name = node.value
        self.take(name)
        return sys.intern(name if name.isascii() else unicodedata.normalize("NFKC", name))

    def mangle(self, name: str) -> str:
        if self.private_prefix and name.startswith("__") and not name.endswith("__"):
            return self.private_prefix + name
        return name

    def variable(self, node: cst.Name) -> str:
        return self.mangle(self.identifier(node))

    def node(
        self,
        kind: Callable[Concatenate[int, int, _Fields], _Kind],
        start: int,
        /,
        *fields: _Fields.args,
        **named: _Fields.kwargs,
    ) -> _Kind:
        """A node that ends at the cursor, which lowering the fields has just moved."""
        return kind(start, self.offset, *fields, **named)
