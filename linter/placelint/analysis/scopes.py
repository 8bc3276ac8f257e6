"""Finds the device and colocation scopes in a file, and the functions that bear on placement."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from placelint.syntax.tree import Block, Call, Class, Def, Expression, Syntax
    from placelint.syntax.unit import Unit

# The classes and functions around something, outermost first.
Owners: TypeAlias = "tuple[Def | Class, ...]"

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
    call: Call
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
    from placelint.syntax import tree
    from placelint.syntax.walk import walk_scope

    def holds_one(node: Syntax) -> bool:
        first = bisect_left(offsets, node.start)
        return first < len(offsets) and offsets[first] <= node.end

    discarded: set[Expression] = set()
    pending: list[Block] = [tuple(filter(holds_one, block))]
    while pending:
        for node in walk_scope(pending.pop()):
            if isinstance(node, tree.Expr):
                discarded.add(node.value)
            elif isinstance(node, tree.Call) and _is_scope(node.function, unit.source.text):
                yield WrittenScope(node, owners, node in discarded)
            elif isinstance(node, tree.Lambda):
                pending.append(node.code.body)
            elif isinstance(node, (tree.Def, tree.Class)) and holds_one(node):
                body = unit.code(node).body if isinstance(node, tree.Def) else node.body
                yield from _search(unit, body, (*owners, node), offsets)


def _is_scope(callee: Expression, text: str) -> bool:
    from placelint.syntax import tree

    if not isinstance(callee, (tree.Name, tree.Attribute)) or callee.name not in _NAMES:
        return False
    if callee.name != "device":
        return True
    if isinstance(callee, tree.Name):
        return re.search(r"from tensorflow\S* import [^#\n]*\bdevice\b", text) is not None
    # Other libraries have a `device` too. A scope that this overlooks is counted once it is entered.
    owner = text[callee.value.start : callee.value.end].lower()
    return re.search(r"^(_?tf\w*|tensorflow|v[12]|g)\b|ops$|graph|context$", owner) is not None


def definitions(unit: Unit) -> Iterator[Owners]:
    """The functions and methods that can be named from outside the file. It parses none of their bodies."""
    from placelint.syntax import tree
    from placelint.syntax.walk import walk_scope

    pending: list[tuple[Block, Owners]] = [(unit.body, ())]
    while pending:
        block, owners = pending.pop(0)
        for node in walk_scope(
            tuple(node for node in block if isinstance(node, (tree.Def, tree.Class, tree.If, tree.Try)))
        ):
            if isinstance(node, tree.Def):
                yield (*owners, node)
            elif isinstance(node, tree.Class):
                pending.append((node.body, (*owners, node)))
