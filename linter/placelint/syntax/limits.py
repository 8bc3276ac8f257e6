"""Limits on source text, checked before parsing because libcst's parser crashes on very deep trees."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from placelint.syntax.errors import Unparsable

MAX_MEGABYTES = 10
MAX_NESTING = 200  # Python's own limit on brackets.
MAX_CHAIN = 2500  # Operators, calls, attributes, adjacent strings or `elif`s, each built on the last.

_FRAMES_FOR_A_LINK = 4

TOO_DEEP = f"nested more than {MAX_NESTING} levels deep"
TOO_LONG = f"a chain of more than {MAX_CHAIN} operators, calls, strings or branches"

# A keyword may touch the number before it, as in `1or 2`.
_NUMBER = r"0[xX][\da-fA-F_]+|0[oObB][\d_]+|\d[\d_]*(?:\.[\d_]*)?(?:[eE][-+]?\d[\d_]*)?[jJ]?"
_TOKEN = re.compile(_NUMBER + r"""|\w+|'[^']*'|"[^"]*"|\*\*|//|<<|>>|[^\s\\]""")
_LINKING_WORDS = frozenset({"and", "await", "for", "if", "lambda", "not", "or", "yield"})


def check_size(length: int) -> None:
    if length > MAX_MEGABYTES * 2**20:
        raise Unparsable(1, f"larger than {MAX_MEGABYTES} MB")


@contextmanager
def room_to_recurse() -> Iterator[None]:
    """Whatever is within the limits can be lowered, however deep the caller's own stack is."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + _FRAMES_FOR_A_LINK * MAX_CHAIN)
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


class _Group:
    """The inside of a pair of brackets, or a lambda's parameters: items with commas between them."""

    def __init__(self, *, is_lambda: bool = False) -> None:
        self.is_lambda = is_lambda
        self.has_clauses = False  # A comma in the target of a `for` starts no new item.
        self.links = self.deepest_child = self.deepest_item = 0

    def end_item(self) -> int:
        self.deepest_item = max(self.deepest_item, self.links + self.deepest_child)
        self.links = self.deepest_child = 0
        return self.deepest_item


def exceeded_limit(code: str) -> str | None:
    """Why one logical line is too deep to parse, if it is. It has no comments, and only plain strings."""
    groups = [_Group()]

    def close() -> None:
        depth = groups.pop().end_item()
        groups[-1].deepest_child = max(groups[-1].deepest_child, depth)

    for token in _TOKEN.findall(code):
        group = groups[-1]
        if token in ("(", "[", "{", "lambda"):
            group.links += 1
            groups.append(_Group(is_lambda=token == "lambda"))
            if len(groups) > MAX_NESTING + 1:
                return TOO_DEEP
        elif (token in (")", "]", "}") and len(groups) > 1) or (token == ":" and group.is_lambda):
            close()
        elif token in (",", ";") and not group.has_clauses:
            group.end_item()
        elif token in _LINKING_WORDS or not (token[0].isalnum() or token[0] in "_:="):
            group.links += 1
            group.has_clauses |= token == "for" and len(groups) > 1
    while len(groups) > 1:
        close()
    return TOO_LONG if groups[0].end_item() > MAX_CHAIN else None
