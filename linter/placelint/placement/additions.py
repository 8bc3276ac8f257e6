"""The part of a growing graph that must be placed again when a session finds new ops in it."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence

from placelint.graph.nodes import Node
from placelint.placement import ops

_TYING_DTYPES = ("resource", "variant")


def _tied_to(node: Node) -> Iterator[Node]:
    """The ops that it may have to share a device with."""
    yield from node.colocated_with
    for index, (source, position) in enumerate(node.inputs):
        dtype = source.dtypes[position] if position < len(source.dtypes) else None
        if dtype in _TYING_DTYPES or index in node.ref_inputs:
            yield source


class PlacedGraph:
    """Remembers the ties among the ops that have been placed.

    A new op can change the placement of an old one only through ties. Of the old ops that ask the same of
    the same others, as the assignments to a variable in a loop do, the first stands for all.
    """

    def __init__(self) -> None:
        self._positions: dict[Node, int] = {}
        self._followers: dict[Node, list[Node]] = {}  # The ops that are tied to each, without repeats.
        self._first_with: dict[Hashable, Node] = {}
        self._repeats: dict[Node, Node] = {}

    def __len__(self) -> int:
        return len(self._positions)

    def add(self, nodes: Sequence[Node]) -> None:
        """Takes in the next ops of the graph."""
        for node in nodes:
            self._positions[node] = len(self._positions)
            leaders = tuple(self._repeats.get(each, each) for each in _tied_to(node))
            if not leaders:
                continue
            demands = node.op, node.kernels, node.requested, node.malformed, node.dtypes, node.functions
            first = self._first_with.setdefault((*demands, leaders), node)
            # A new resource is pinned by itself, so it repeats nothing.
            if first is not node and not ops.makes_resource(node):
                self._repeats[node] = first
                continue
            for leader in leaders:
                self._followers.setdefault(leader, []).append(node)

    def around(self, nodes: Iterable[Node]) -> list[Node]:
        """The nodes, which have been added, and all that bear on their devices, in the graph's order."""
        found: set[Node] = set()
        pending = list(nodes)
        while pending:
            node = pending.pop()
            if node in found:
                continue
            found.add(node)
            pending += _tied_to(node)
            pending += self._followers.get(node, ())
            if node in self._repeats:
                pending.append(self._repeats[node])
            if node.inputs and (node.op in ops.METADATA or node.op in ops.IDENTITIES):
                pending.append(node.inputs[0].node)  # The placer puts it beside its input.
        return sorted(filter(self._positions.__contains__, found), key=self._positions.__getitem__)
