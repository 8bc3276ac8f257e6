"""The order in which a session imports a graph, which decides the order of its nodes and edges."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from heapq import heappop, heappush

from placelint.graph.nodes import Node

_MERGES = ("Merge", "RefMerge")
_BACK_EDGES = ("NextIteration", "RefNextIteration")


def _is_in_order(nodes: Sequence[Node]) -> bool:
    ahead = set(nodes)
    for node in nodes:
        for source, _ in node.inputs:
            if source in ahead:
                return False
        if node.control_inputs and not ahead.isdisjoint(node.control_inputs):
            return False
        ahead.discard(node)
    return True


def import_order(nodes: Sequence[Node]) -> list[Node]:
    """Always takes the earliest node whose inputs are all in. A loop's back edge is not waited for."""
    if _is_in_order(nodes):
        return list(nodes)
    position = {node: index for index, node in enumerate(nodes)}
    done: dict[Node, None] = {}
    waiting: defaultdict[Node, list[Node]] = defaultdict(list)
    missing: dict[Node, int] = {}
    for node in nodes:
        late = [source for source, _ in node.inputs if source not in done]
        if late or node.control_inputs:
            if node.op in _MERGES:
                late = [source for source in late if source.op not in _BACK_EDGES]
            late = [source for source in (*late, *node.control_inputs) if source in position]
            late = [source for source in late if source not in done]
        if late:
            missing[node] = len(late)
            for source in late:
                waiting[source].append(node)
            continue
        done[node] = None
        if node not in waiting:
            continue
        ready = [position[node]]
        while ready:
            taken = nodes[heappop(ready)]
            done[taken] = None
            for follower in waiting.pop(taken, ()):
                missing[follower] -= 1
                if not missing[follower]:
                    heappush(ready, position[follower])
    return [*done, *(node for node in missing if node not in done)]
