"""Walks over the lowered tree, without recursion."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

from placelint.syntax import tree
from placelint.syntax.tree import Expression, Syntax, handles

# A node, or a field that may hold some. Names and absent parts are passed over.
_Part: TypeAlias = "Syntax | str | int | tuple[_Part, ...] | None"
# For each class, what lies below a node, in source order.
_Children: TypeAlias = dict[type[Syntax], Callable[..., tuple[_Part, ...]]]

_CHILDREN_IN_SCOPE: _Children = dict(
    [
        handles(tree.Attribute, lambda node: (node.value,)),
        handles(tree.Subscript, lambda node: (node.value, node.index)),
        handles(tree.Slice, lambda node: (node.lower, node.upper, node.step)),
        handles(tree.Call, lambda node: (node.function, node.arguments, node.keywords)),
        handles(tree.Starred, lambda node: (node.value,)),
        handles(tree.Tuple, lambda node: node.items),
        handles(tree.List, lambda node: node.items),
        handles(tree.Set, lambda node: node.items),
        handles(tree.Dict, lambda node: node.pairs),
        handles(tree.Binary, lambda node: (node.first, node.steps)),
        handles(tree.Unary, lambda node: (node.operand,)),
        handles(tree.Bool, lambda node: node.operands),
        handles(tree.Compare, lambda node: (node.first, node.steps)),
        handles(tree.IfExp, lambda node: (node.test, node.then, node.otherwise)),
        handles(tree.FString, lambda node: node.parts),
        handles(tree.Lambda, lambda node: node.parameters),
        handles(tree.Comprehension, lambda node: (node.element, node.clauses)),
        handles(tree.Walrus, lambda node: (node.value,)),
        handles(tree.Yield, lambda node: (node.value,)),
        handles(tree.YieldFrom, lambda node: (node.value,)),
        handles(tree.Await, lambda node: (node.value,)),
        handles(tree.Expr, lambda node: (node.value,)),
        handles(tree.Assign, lambda node: (node.targets, node.value)),
        handles(tree.AugAssign, lambda node: (node.target, node.value)),
        handles(tree.AnnAssign, lambda node: (node.target, node.value)),
        handles(tree.Delete, lambda node: node.targets),
        handles(tree.Return, lambda node: (node.value,)),
        handles(tree.Raise, lambda node: (node.value,)),
        handles(tree.Assert, lambda node: (node.test,)),
        handles(tree.If, lambda node: (node.arms, node.otherwise)),
        handles(tree.While, lambda node: (node.test, node.body, node.otherwise)),
        handles(tree.For, lambda node: (node.target, node.iterable, node.body, node.otherwise)),
        handles(tree.With, lambda node: (node.items, node.body)),
        handles(tree.Try, lambda node: (node.body, node.handlers, node.otherwise, node.final)),
        handles(tree.Match, lambda node: (node.subject, node.cases)),
        handles(tree.Def, lambda node: (node.decorators, node.parameters)),
        handles(tree.Class, lambda node: (node.decorators, node.bases, node.keywords)),
        handles(tree.MatchValue, lambda node: (node.value,)),
        handles(tree.MatchAs, lambda node: (node.pattern,)),
        handles(tree.MatchOr, lambda node: node.patterns),
        handles(tree.MatchSequence, lambda node: node.patterns),
        handles(tree.MatchMapping, lambda node: node.pairs),
        handles(tree.MatchClass, lambda node: (node.cls, node.patterns, node.keywords)),
    ]
)
_BODIES: _Children = dict(
    [
        handles(tree.Lambda, lambda node: (node.parameters, node.code.body)),
        handles(tree.Class, lambda node: (node.decorators, node.bases, node.keywords, node.body)),
    ]
)
_CHILDREN = _CHILDREN_IN_SCOPE | _BODIES


def _walk(root: _Part, children: _Children) -> Iterator[Syntax]:
    pending = [root]
    while pending:
        item = pending.pop()
        if isinstance(item, Syntax):
            yield item
            if type(item) in children:
                pending += children[type(item)](item)[::-1]
        elif isinstance(item, tuple):
            pending += item[::-1]


def walk(root: Syntax | tuple[Syntax, ...]) -> Iterator[Syntax]:
    """The node, or the block's statements, and every node below, parents first.

    The body of a Def is not below it: `Unit.code` gives that.
    """
    return _walk(root, _CHILDREN)


def walk_scope(root: Syntax | tuple[Syntax, ...]) -> Iterator[Syntax]:
    """Like `walk`, but stays out of the bodies of lambdas and classes too."""
    return _walk(root, _CHILDREN_IN_SCOPE)


def last_name(node: Syntax) -> str | None:
    """The `c` of `c` or of `a.b.c`."""
    return node.name if isinstance(node, (tree.Name, tree.Attribute)) else None


def target_names(targets: Iterable[Expression | None]) -> Iterator[str]:
    """The names that assigning to these targets binds, left to right."""
    pending = list(targets)[::-1]
    while pending:
        match pending.pop():
            case tree.Name(name=name):
                yield name
            case tree.Starred(value=value):
                pending.append(value)
            case tree.Tuple(items=items) | tree.List(items=items):
                pending += items[::-1]


_BINDINGS: dict[type[Syntax], Callable[..., Iterable[str | None]]] = dict(
    [
        handles(tree.Assign, lambda node: target_names(node.targets)),
        handles(tree.Delete, lambda node: target_names(node.targets)),
        handles(tree.AugAssign, lambda node: target_names([node.target])),
        handles(tree.AnnAssign, lambda node: target_names([node.target])),
        handles(tree.For, lambda node: target_names([node.target])),
        handles(tree.With, lambda node: target_names(target for _, target in node.items)),
        handles(tree.Def, lambda node: [node.name]),
        handles(tree.Class, lambda node: [node.name]),
        handles(tree.Walrus, lambda node: [node.name]),
        handles(tree.MatchStar, lambda node: [node.name]),
        handles(tree.MatchAs, lambda node: [node.name]),
        handles(tree.MatchMapping, lambda node: [node.rest]),
        handles(tree.Try, lambda node: [handler.name for handler in node.handlers]),
        handles(tree.Import, lambda node: [alias or name.partition(".")[0] for name, alias in node.names]),
        handles(tree.ImportFrom, lambda node: [alias or name for name, alias in node.names if name != "*"]),
    ]
)


def names_bound_by(nodes: Iterable[Syntax]) -> set[str]:
    """The names that these nodes bind themselves, leaving out the nodes below them."""
    return {name for node in nodes if type(node) in _BINDINGS for name in _BINDINGS[type(node)](node) if name}
