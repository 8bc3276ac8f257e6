"""Rewrites a log from TensorFlow, so that its tags point at the user's source."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from placelint.graph.nodes import Function, Node
from placelint.messages.interpolation import interpolate
from placelint.output.terminal import printable
from placelint.project.documents import is_notebook
from placelint.project.placed import Placed
from placelint.source import HOLE


def rewrite_log(log: str, placed: Placed) -> str:
    # Graphs may share names, and the one that fails to place is the likeliest to be meant.
    executions = sorted(placed.trace.executions, key=lambda execution: not execution.placement.conflicts)
    nodes: dict[str, Node] = {}
    seen: set[Function] = set()
    for execution in executions:
        for node in _with_bodies(execution.nodes, seen):
            nodes.setdefault(node.name, node)
    lines = []
    for line in log.split("\n"):
        rewritten = interpolate(line, nodes)
        if rewritten != line:
            rewritten = (
                placed.sources.in_cells(rewritten, placed.path) if is_notebook(placed.path) else rewritten
            )
            parts = rewritten.replace(HOLE, "?").replace("\t", "    ").split("\n")
            rewritten = "\n".join(map(printable, parts))
        lines.append(rewritten)
    return "\n".join(lines)


def _with_bodies(nodes: Iterable[Node], seen: set[Function]) -> Iterator[Node]:
    waiting = list(nodes)
    for node in waiting:
        yield node
        for function in node.functions:
            if function not in seen:
                seen.add(function)
                waiting += function.nodes
