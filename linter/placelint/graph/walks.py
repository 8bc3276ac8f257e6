"""Walks back from some ops to those that they need. Each caller says what an op needs directly."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeAlias

from placelint.graph.nodes import Node

Needs: TypeAlias = Callable[[Node], Iterable[Node]]


def needed_by(roots: Iterable[Node], needs: Needs) -> set[Node]:
    """The roots, and every op behind them."""
    found: set[Node] = set()
    pending = list(roots)
    while pending:
        node = pending.pop()
        if node not in found:
            found.add(node)
            pending += needs(node)
    return found


def inputs_first(roots: Iterable[Node], needs: Needs) -> list[Node]:
    """The same ops, each after those that it needs."""
    order: list[Node] = []
    seen: set[Node] = set()
    pending = [(root, False) for root in roots]
    while pending:
        node, is_done = pending.pop()
        if is_done:
            order.append(node)
        elif node not in seen:
            seen.add(node)
            pending.append((node, True))
            pending += [(each, False) for each in needs(node)]
    return order
