"""Walks over the lowered tree, without recursion."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from placelint.syntax.tree import Block, Node

# For each kind, what lies below a node in source order: nodes, None, and plain tuples or lists of those.
_Children = dict[str, Callable[[Node], Any]]


def _column(rows: Iterable[Node], index: int) -> list[Any]:
    return [row[index] for row in rows]


_CHILDREN: _Children = {
    **dict.fromkeys(
        (
            *("Subscript", "Slice", "Starred", "Tuple", "List", "Set", "Dict", "IfExp", "Yield", "YieldFrom"),
            *("Await", "Expr", "Assign", "Delete", "Return", "Raise", "Assert", "If", "While", "For", "With"),
            *("Match", "MatchValue", "MatchOr", "MatchSequence"),
        ),
        lambda node: node[3:],
    ),
    **dict.fromkeys(("Attribute", "MatchAs", "MatchMapping"), lambda node: (node[3],)),
    **dict.fromkeys(("Unary", "Bool", "Walrus"), lambda node: (node[4],)),
    **dict.fromkeys(("Binary", "Compare"), lambda node: (node[3], _column(node[4], 1))),
    **dict.fromkeys(("Call", "MatchClass"), lambda node: (node[3], node[4], _column(node[5], 1))),
    **dict.fromkeys(("AugAssign", "AnnAssign"), lambda node: (node[3], node[5])),
    "FString": lambda node: [part[::2] for part in node[3] if not isinstance(part, str)],
    "Lambda": lambda node: (_column(node[3], 2), node[4][0]),
    "Comprehension": lambda node: node[4:6],
    "Try": lambda node: (node[3], [handler[::2] for handler in node[4]], node[5], node[6]),
    "Def": lambda node: (node[5], _column(node[4], 2)),
    "Class": lambda node: (node[6], node[4], _column(node[5], 1), node[7]),
}
_CHILDREN_IN_SCOPE: _Children = {
    **_CHILDREN,
    "Lambda": lambda node: _column(node[3], 2),
    "Class": lambda node: (node[6], node[4], _column(node[5], 1)),
}


def _walk(root: Node | Block, children: _Children) -> Iterator[Node]:
    pending: list[Any] = [root]
    while pending:
        item = pending.pop()
        if not item:
            continue
        kind = item[0]
        if type(kind) is not str:
            pending += item[::-1]
            continue
        yield item
        if kind in children:
            pending += children[kind](item)[::-1]


def walk(root: Node | Block) -> Iterator[Node]:
    """The node, or the block's statements, and every node below, parents first.

    The body of a Def is not below it: `Unit.code` gives that.
    """
    return _walk(root, _CHILDREN)


def walk_scope(root: Node | Block) -> Iterator[Node]:
    """Like `walk`, but stays out of the bodies of lambdas and classes too."""
    return _walk(root, _CHILDREN_IN_SCOPE)


def target_names(targets: Iterable[Node | None]) -> Iterator[str]:
    """The names that assigning to these targets binds, left to right."""
    pending = list(targets)[::-1]
    while pending:
        match pending.pop():
            case ("Name", _, _, name):
                yield name
            case ("Starred", _, _, value):
                pending.append(value)
            case ("Tuple" | "List", _, _, items):
                pending += items[::-1]


_BINDINGS: dict[str, Callable[[Node], Iterable[str | None]]] = {
    **dict.fromkeys(("Assign", "Delete"), lambda node: target_names(node[3])),
    **dict.fromkeys(("AugAssign", "AnnAssign", "For"), lambda node: target_names(node[3:4])),
    **dict.fromkeys(("Def", "Class", "Walrus", "MatchStar"), lambda node: node[3:4]),
    **dict.fromkeys(("MatchAs", "MatchMapping"), lambda node: node[4:5]),
    "With": lambda node: target_names(_column(node[3], 1)),
    "Try": lambda node: _column(node[4], 1),
    "Import": lambda node: [alias or module.partition(".")[0] for module, alias in node[3]],
    "ImportFrom": lambda node: [alias or name for name, alias in node[5] if name != "*"],
}


def names_bound_by(nodes: Iterable[Node]) -> set[str]:
    """The names that these nodes bind themselves, leaving out the nodes below them."""
    return {name for node in nodes if node[0] in _BINDINGS for name in _BINDINGS[node[0]](node) if name}
