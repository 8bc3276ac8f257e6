"""Whether code that needs one version of TensorFlow runs only after a test for it."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, takewhile

from placelint.syntax.comments import with_empty_strings

_VERSION_TEST = re.compile(
    r"(?i)version|hasattr|getattr|eagerly|\b(?:is_?|use_?|_)?tf_?v?[12](?![a-z0-9])|_v[12]\b|\bv[12]_"
)
_MISSING_NAME = re.compile(r"Exception|AttributeError|ImportError|NotFound")
# The text of conditions and handlers, roughly. They only decide whether the file is worth parsing.
_CONDITION = re.compile(r"if\b[^:]{0,400}+.*")
_HANDLER = re.compile(rf"except *:|(?:except|suppress)\b[^:]{{0,400}}?(?:{_MISSING_NAME.pattern})")
_USES_EXAMINED = 50


class VersionGuards:
    """The guards in one file. It is parsed only if it uses such a name and may hold a guard."""

    def __init__(self, text: str, code: str) -> None:
        """`code` is the text without its strings and comments."""
        self._text = text
        self._code = code

    def leave_open(self, use: re.Pattern[str]) -> bool:
        """Whether some match of the pattern has no guard."""
        if not use.search(self._code):
            return False
        if not self._may_have_guards:
            return True
        if self._tree is None:
            return False  # Not known, and so no sign of a version.
        uses = islice(use.finditer(self._parsable), _USES_EXAMINED)
        return any(not self._is_guarded(self._tree, found.start()) for found in uses)

    def _is_guarded(self, node: ast.AST, offset: int) -> bool:
        before = self._parsable[:offset]
        position = before.count("\n") + 1, len(before.rpartition("\n")[2].encode(errors="replace"))
        while child := next(_children_at(node, position), None):
            if _guards(node, child):
                return True
            node = child
        return False

    @cached_property
    def _may_have_guards(self) -> bool:
        conditions = "\n".join(_CONDITION.findall(self._code))
        return bool(_HANDLER.search(self._code) or _VERSION_TEST.search(conditions))

    @cached_property
    def _parsable(self) -> str:
        return with_empty_strings(self._text)

    @cached_property
    def _tree(self) -> ast.Module | None:
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(self._parsable)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None


def _children_at(node: ast.AST, position: tuple[int, int]) -> Iterator[ast.AST]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.stmt | ast.expr | ast.ExceptHandler):
            yield from _children_at(child, position)
        elif _start(child) <= position < (child.end_lineno or 0, child.end_col_offset or 0):
            yield child


def _start(node: ast.stmt | ast.expr | ast.ExceptHandler) -> tuple[int, int]:
    """A definition starts at its first decorator."""
    first = next(iter(getattr(node, "decorator_list", ())), node)
    return first.lineno, first.col_offset


def _guards(node: ast.AST, child: ast.AST) -> bool:
    match node:
        case ast.If(test) | ast.IfExp(test) if _mentions(test, _VERSION_TEST):
            return True
        case ast.Try(body, handlers) if child in body or child in handlers:
            if any(each.type is None or _mentions(each.type, _MISSING_NAME) for each in handlers):
                return True
        case ast.With(items) if any(_mentions(item, _MISSING_NAME) for item in items):
            return True
    blocks = (block for _, block in ast.iter_fields(node) if isinstance(block, list) and child in block)
    return any(map(_returns_by_version, takewhile(lambda each: each is not child, next(blocks, []))))


def _returns_by_version(statement: object) -> bool:
    """Whether it is an `if` that, in one of its arms, tests the version and returns."""
    return isinstance(statement, ast.If) and any(
        _mentions(branch.test, _VERSION_TEST)
        and any(isinstance(each, ast.Return) for each in ast.walk(branch))
        for branch in ast.walk(statement)
        if isinstance(branch, ast.If)
    )


def _mentions(node: ast.AST, words: re.Pattern[str]) -> bool:
    names = (getattr(each, "id", None) or getattr(each, "attr", "") for each in ast.walk(node))
    return any(map(words.search, names))
