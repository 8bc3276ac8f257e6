"""The chain of ties that joins two members of a colocation group."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable

from placelint.graph.nodes import Node
from placelint.placement.results import Tie


class TieGraph:
    """Ties as undirected edges. Of several between two nodes, the earliest is the one shown."""

    def __init__(self, ties: Iterable[Tie]) -> None:
        self._neighbours: dict[Node, dict[Node, Tie]] = {}
        for tie in ties:
            self._neighbours.setdefault(tie.source, {}).setdefault(tie.target, tie)
            self._neighbours.setdefault(tie.target, {}).setdefault(tie.source, tie)

    def shortest_path(self, start: Node, end: Node, extra: Tie | None = None) -> list[Tie] | None:
        """The fewest ties that lead from `start` to `end`, perhaps by way of `extra`; None if none do."""
        bridge = {extra.source: {extra.target: extra}, extra.target: {extra.source: extra}} if extra else {}
        # Searching from the end leaves each node pointing at the next one along the path.
        onward: dict[Node, tuple[Tie, Node] | None] = {end: None}
        pending = deque([end])
        while pending and start not in onward:
            node = pending.popleft()
            for ties in (self._neighbours, bridge):
                for neighbour, tie in ties.get(node, {}).items():
                    if neighbour not in onward:
                        onward[neighbour] = tie, node
                        pending.append(neighbour)
        if start not in onward:
            return None
        path = []
        while step := onward[start]:
            tie, start = step
            path.append(tie)
        return path
