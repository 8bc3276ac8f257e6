"""Finds the device and colocation scopes in a file, and the functions that bear on placement."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from placelint.syntax.tree import Block, Node
    from placelint.syntax.unit import Unit

# The classes and functions around something, outermost first.
Owners: TypeAlias = "tuple[Node, ...]"

_NAMES = ("device", "colocate_with", "_colocate_with_for_gradient")
_CALL = re.compile(r"(?:device|colocate_with(?:_for_gradient)?) *\(")
_TENSORFLOW = re.compile(r"import (tensorflow|tf\w*)\b|from tensorflow\b|\btf\w*\.|\bops\.")
# Code that hands a device to a scope elsewhere, or that has XLA or a setter choose one.
CHOOSES_DEVICE = re.compile(
    r"""["']/(?:[cg]pu|[CG]PU|device:|job:)|replica_device_setter\(|jit_compile=True"""
)
# Every match of `_CALL` or `CHOOSES_DEVICE` has one of these, and they are far quicker to look for.
_WORDS = (
    *("device(", "device ", "colocate_with", "_setter(", "jit_compile=True"),
    *("/cpu", "/gpu", "/CPU", "/GPU", "/device:", "/job:"),
)


def mentions_scope(text: str) -> bool:
    """A quick test that passes every file whose functions are worth calling."""
    if not any(word in text for word in _WORDS):
        return False
    return bool((_CALL.search(text) or CHOOSES_DEVICE.search(text)) and _TENSORFLOW.search(text))


class WrittenScope(NamedTuple):
    call: Node
    owners: Owners
    is_discarded: bool  # The call is a whole statement.


def written_scopes(unit: Unit) -> list[WrittenScope]:
    """Raises Unparsable."""
    text = unit.source.text
    offsets = [match.end() for match in _CALL.finditer(text) if not _is_in_a_name(text, match.start())]
    if not offsets or not _TENSORFLOW.search(text):
        return []
    return list(_search(unit, unit.body, (), offsets))


def _is_in_a_name(text: str, start: int) -> bool:
    return text.startswith("device", start) and (text[start - 1 : start].isalnum() or text[start - 1] == "_")


def _search(unit: Unit, block: Block, owners: Owners, offsets: list[int]) -> Iterator[WrittenScope]:
    from placelint.syntax.walk import walk_scope

    def holds_one(node: Node) -> bool:
        return any(node[1] <= offset <= node[2] for offset in offsets)

    discarded: set[Node] = set()
    pending = [tuple(filter(holds_one, block))]
    while pending:
        for node in walk_scope(pending.pop()):
            if node[0] == "Expr":
                discarded.add(node[3][:3])
            elif node[0] == "Call" and _is_scope(node[3], unit.source.text):
                yield WrittenScope(node, owners, node[:3] in discarded)
            elif node[0] == "Lambda":
                pending.append(node[4][0])
            elif node[0] in ("Def", "Class") and holds_one(node):
                body = unit.code(node).body if node[0] == "Def" else node[7]
                yield from _search(unit, body, (*owners, node), offsets)


def _is_scope(callee: Node, text: str) -> bool:
    if callee[0] not in ("Name", "Attribute") or callee[-1] not in _NAMES:
        return False
    if callee[-1] != "device":
        return True
    if callee[0] == "Name":
        return re.search(r"from tensorflow\S* import [^#\n]*\bdevice\b", text) is not None
    # Other libraries have a `device` too. A scope that this overlooks is counted once it is entered.
    owner = text[callee[3][1] : callee[3][2]].lower()
    return re.search(r"^(_?tf\w*|tensorflow|v[12]|g)\b|ops$|graph|context$", owner) is not None


def definitions(unit: Unit) -> Iterator[Owners]:
    """The functions and methods that can be named from outside the file. It parses none of their bodies."""
    from placelint.syntax.walk import walk_scope

    pending: list[tuple[Block, Owners]] = [(unit.body, ())]
    while pending:
        block, owners = pending.pop(0)
        for node in walk_scope(tuple(node for node in block if node[0] in ("Def", "Class", "If", "Try"))):
            if node[0] == "Def":
                yield (*owners, node)
            elif node[0] == "Class":
                pending.append((node[7], (*owners, node)))
