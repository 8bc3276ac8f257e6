"""A graph's ops by function and source line."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from placelint.output.place.graphs import NamedGraph, Overview, is_gradient
from placelint.output.survey import PlacedOp
from placelint.source import Site

_FEWEST_OPS_TO_DIVIDE = 8
_ARGUMENTS = "(arguments)"  # What a function is given or captures, under the lines that made it.


class LineOps(NamedTuple):
    site: Site
    ops: list[PlacedOp]
    # By layer, for a line such as `model.fit(...)`, where a library makes a whole step. Otherwise empty.
    parts: dict[str, list[PlacedOp]]


class FunctionOps(NamedTuple):
    name: str
    lines: list[LineOps]

    @property
    def ops(self) -> list[PlacedOp]:
        return [op for line in self.lines for op in line.ops]


def by_function(overview: Overview, graph: NamedGraph, ops: Iterable[PlacedOp]) -> list[FunctionOps]:
    """Functions come in the order of their first ops, and arguments last."""
    sites: dict[tuple[Site, bool], list[PlacedOp]] = {}
    for op in ops:
        sites.setdefault((op.node.stack.site, op.node.op == "_Arg"), []).append(op)
    functions: dict[tuple[str, str], dict[int, LineOps]] = {}
    for (site, is_argument), made in sites.items():
        name = _ARGUMENTS if is_argument else overview.functions.at(site)
        lines = functions.setdefault((site.source.path, name), {})
        line = lines.setdefault(site.line, LineOps(site, [], {}))
        line.ops.extend(made)
    for (_, name), lines in functions.items():
        for line in lines.values() if name != _ARGUMENTS else ():
            is_step = graph.kind in ("function", "compiled") and _is_on_one_line(line.site, graph.site)
            if is_step and len(line.ops) >= _FEWEST_OPS_TO_DIVIDE:
                for op in line.ops:
                    line.parts.setdefault(_part(op), []).append(op)
    return [
        FunctionOps(name, [lines[number] for number in sorted(lines)])
        for (_, name), lines in sorted(functions.items(), key=lambda item: item[0][1] == _ARGUMENTS)
    ]


def _is_on_one_line(a: Site, b: Site) -> bool:
    return a.source.path == b.source.path and a.line == b.line


def _part(op: PlacedOp) -> str:
    """The same for an op and its twins in other replicas."""
    if is_gradient(op):
        return "gradients"
    scopes = [each for each in op.name.split("/")[:-1] if not re.fullmatch(r"replica_\d+|[A-Z]\w*", each)]
    if not scopes:
        return "other ops"
    # The outermost scope is the model's or the optimizer's, whose second use gets a number.
    return "/".join([re.sub(r"_\d+$", "", scopes[0]), *scopes[1:3]])
