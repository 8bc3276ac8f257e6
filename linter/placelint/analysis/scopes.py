"""Finds the device and colocation scopes in a file, and the functions that hold them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from placelint.syntax.tree import Block, Node
    from placelint.syntax.unit import Unit

_NAMES = ("device", "colocate_with", "_colocate_with_for_gradient")
_CALL = re.compile(r"(?:\bdevice|colocate_with(?:_for_gradient)?)\s*\(")
_TENSORFLOW = re.compile(r"tensorflow|\btf\w*\b")
_OTHER_LIBRARIES = frozenset({"torch", "th", "cupy", "cp", "jax", "mx", "paddle", "cuda", "keras", "dtensor"})


def mentions_scope(text: str) -> bool:
    """A quick test that passes every file with a scope in it."""
    has_word = "device" in text or "colocate_with" in text
    return has_word and _CALL.search(text) is not None and _TENSORFLOW.search(text) is not None


class WrittenScope(NamedTuple):
    call: Node
    owners: tuple[Node, ...]  # The classes and functions around it, outermost first.
    is_discarded: bool  # The call is a whole statement.


def written_scopes(unit: Unit) -> list[WrittenScope]:
    """Raises Unparsable."""
    text = unit.source.text
    if not mentions_scope(text):
        return []
    return list(_search(unit, unit.body, (), [match.end() for match in _CALL.finditer(text)]))


def _search(unit: Unit, block: Block, owners: tuple[Node, ...], offsets: list[int]) -> Iterator[WrittenScope]:
    from placelint.syntax.walk import walk_scope

    wanted = tuple(node for node in block if any(node[1] <= offset <= node[2] for offset in offsets))
    discarded: set[Node] = set()
    pending = [wanted]
    while pending:
        for node in walk_scope(pending.pop()):
            if node[0] == "Expr":
                discarded.add(node[3][:3])
            elif node[0] == "Call" and _is_scope(node[3]):
                yield WrittenScope(node, owners, node[:3] in discarded)
            elif node[0] == "Lambda":
                pending.append(node[4][0])
            elif node[0] in ("Def", "Class") and any(node[1] <= offset <= node[2] for offset in offsets):
                body = unit.code(node).body if node[0] == "Def" else node[7]
                yield from _search(unit, body, (*owners, node), offsets)


def _is_scope(callee: Node) -> bool:
    if callee[0] not in ("Name", "Attribute") or callee[-1] not in _NAMES:
        return False
    if (
        callee[0] == "Attribute"
        and callee[-1] == "device"
        and callee[3][0] == "Name"
        and callee[3][3] == "self"
    ):
        return False
    while callee[0] == "Attribute":
        callee = callee[3]
    return callee[0] != "Name" or callee[3] not in _OTHER_LIBRARIES
