"""A file's concrete syntax tree, with the place and the parent of each node."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple, TypeAlias, TypeVar

import libcst as cst
from libcst.metadata import MetadataWrapper, ParentNodeProvider, PositionProvider

from placelint.syntax.scanner import indented_with_spaces

_Node = TypeVar("_Node", bound=cst.CSTNode)


class Splice(NamedTuple):
    """New text for a stretch of the old."""

    start: int
    end: int
    text: str


Change: TypeAlias = list[Splice]  # One way to make an edit.


class ParsedFile:
    def __init__(self, text: str) -> None:
        """Raises ValueError if libcst cannot account for every character of the text."""
        self.text = text
        parsed = text
        try:
            try:
                self.module = cst.parse_module(parsed)
            except cst.ParserSyntaxError:  # It refuses some mixtures of tabs and spaces that Python takes.
                self.module = cst.parse_module(parsed := indented_with_spaces(text))
        except cst.ParserSyntaxError as error:
            raise ValueError(error.message) from None
        lines, parsed_lines = text.split("\n"), parsed.split("\n")
        if self.module.code.rstrip().split("\n") != parsed.rstrip().split("\n"):
            raise ValueError("the tree does not give the text back")
        starts = accumulate((len(line) + 1 for line in lines), initial=0)
        self._origins = [
            start + len(line) - len(other)
            for start, line, other in zip(starts, lines, parsed_lines, strict=False)
        ] + [len(text)]
        wrapper = MetadataWrapper(self.module, unsafe_skip_copy=True)
        self._ranges = wrapper.resolve(PositionProvider)
        self._parents = wrapper.resolve(ParentNodeProvider)

    def span(self, node: cst.CSTNode) -> tuple[int, int]:
        """Without the node's own parentheses, or a statement's comments."""
        start, end = self._ranges[node].start, self._ranges[node].end
        return self._origins[start.line - 1] + start.column, self._origins[end.line - 1] + end.column

    def code(self, node: cst.CSTNode) -> str:
        start, end = self.span(node)
        return self.text[start:end]

    def replacing(self, node: cst.CSTNode, text: str) -> Splice:
        return Splice(*self.span(node), text)

    def lines(self, statement: cst.CSTNode) -> tuple[int, int]:
        """From the start of the statement's first line to the end of its last, before the newline."""
        start, end = self.span(statement)
        if decorators := getattr(statement, "decorators", ()):
            start = self.span(decorators[0])[0]
        last = self.text.find("\n", end)
        return self.text.rfind("\n", 0, start) + 1, len(self.text) if last < 0 else last

    def indent(self, statement: cst.CSTNode) -> str:
        start, end = self.lines(statement)
        line = self.text[start:end]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def parent(self, node: cst.CSTNode) -> cst.CSTNode | None:
        return self._parents.get(node)

    def outwards(self, node: cst.CSTNode | None) -> Iterator[cst.CSTNode]:
        """The node, and then each that holds it."""
        while node is not None:
            yield node
            node = self.parent(node)

    def every(self, kind: type[_Node]) -> list[_Node]:
        return sorted((node for node in self._ranges if isinstance(node, kind)), key=self.span)

    def call_at(self, start: int, end: int) -> cst.Call | None:
        """The call that is that stretch, but for parentheses or a decorator's `@`."""
        wanted = self.text[start:end].strip("@() \t\n")
        calls = (
            call for call in self.every(cst.Call) if self.span(call)[0] < end and self.span(call)[1] > start
        )
        return next((call for call in calls if self.code(call).strip("() \t\n") == wanted), None)

    def statements_around(self, start: int, end: int) -> list[cst.BaseStatement]:
        """Innermost first."""
        found = sorted((node for node in self._ranges if isinstance(node, cst.BaseStatement)), key=self.span)
        held = [node for node in found if self.lines(node)[0] <= start and end <= self.lines(node)[1]]
        return [node for node in held[::-1] if isinstance(self.parent(node), cst.IndentedBlock | cst.Module)]

    def block_of(self, statement: cst.CSTNode) -> list[cst.BaseStatement]:
        """The statement and its siblings."""
        block = self.parent(statement)
        assert isinstance(block, cst.IndentedBlock | cst.Module)
        return list(block.body)


def descendants(node: cst.CSTNode) -> Iterator[cst.CSTNode]:
    """The node and all within it, in the order of the text."""
    pending = [node]
    while pending:
        yield (node := pending.pop())
        pending += node.children[::-1]


def last_name(callee: cst.CSTNode) -> str:
    """`c` for `a.b.c`."""
    name = callee.attr if isinstance(callee, cst.Attribute) else callee
    return name.value if isinstance(name, cst.Name) else ""


def keyword_argument(call: cst.Call, name: str) -> cst.Arg | None:
    return next((each for each in call.args if each.keyword and each.keyword.value == name), None)


def computes(node: cst.CSTNode) -> bool:
    """Whether to drop the expression could drop some work."""
    return any(
        isinstance(each, cst.NamedExpr | cst.Await | cst.Yield)
        or (isinstance(each, cst.Call) and last_name(each.func) not in ("format", "str"))
        for each in descendants(node)
    )
