"""Finds the expression that a name stands for, where one assignment settles it."""

from __future__ import annotations

import ast
import warnings
from collections.abc import Iterator
from typing import TypeAlias

from placelint.source import Source

Position: TypeAlias = tuple[int, int]  # A line and a column, from 1.

_SCOPES = ast.Module | ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda | ast.ClassDef


class Names:
    def __init__(self, source: Source) -> None:
        self._source = source
        try:
            with warnings.catch_warnings(action="ignore"):
                self._module = ast.parse(source.text)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            self._module = ast.Module([], [])

    def assigned(self, position: Position) -> tuple[Position, Position, Position] | None:
        """Where the name at this position starts and ends, and where its value ends."""
        nodes = self._around(position)
        name = nodes[-1]
        if not isinstance(name, ast.Name | ast.Attribute):
            return None
        if isinstance(name.ctx, ast.Store):
            value = next(filter(None, map(_value, reversed(nodes))), None)
        else:
            value = _sole_value(name.id, nodes) if isinstance(name, ast.Name) else None
        return None if value is None else (*self._extent(name), self._extent(value)[1])

    def _around(self, position: Position) -> list[ast.AST]:
        """The nodes that hold the position, outermost first."""
        nodes: list[ast.AST] = [self._module]
        while True:
            for child in _placed_children(nodes[-1]):
                start, end = self._extent(child)
                if start <= position < end:
                    nodes.append(child)
                    break
            else:
                return nodes

    def _extent(self, node: ast.expr | ast.stmt) -> tuple[Position, Position]:
        start = self._position(node.lineno, node.col_offset)
        return start, self._position(node.end_lineno or node.lineno, node.end_col_offset or 0)

    def _position(self, line: int, byte: int) -> Position:
        return line, len(self._source.line_text(line).encode()[:byte].decode(errors="ignore")) + 1


def _placed_children(node: ast.AST) -> Iterator[ast.expr | ast.stmt]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.expr | ast.stmt):
            yield child
        else:
            yield from _placed_children(child)


def _value(node: ast.AST) -> ast.expr | None:
    return node.value if isinstance(node, ast.Assign | ast.AnnAssign | ast.NamedExpr) else None


def _sole_value(name: str, around: list[ast.AST]) -> ast.expr | None:
    for scope in reversed(around):
        if isinstance(scope, _SCOPES):
            nodes = list(_own_nodes(scope))
            bindings = [node for node in nodes if _bound_name(node) == name]
            if len(bindings) == 1:
                binders = (node for node in nodes if bindings[0] in ast.iter_child_nodes(node))
                return _value(next(binders, scope))
            if bindings:
                return None
    return None


def _own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    waiting = list(ast.iter_child_nodes(scope))
    for node in waiting:
        yield node
        if not isinstance(node, _SCOPES):
            waiting += ast.iter_child_nodes(node)


def _bound_name(node: ast.AST) -> str | None:
    match node:
        case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name):
            return name
        case ast.alias():
            return node.asname or node.name
    return getattr(node, "name", None)
