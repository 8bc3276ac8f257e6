"""Rewrites a log from TensorFlow, so that the ops that it names point at the user's source."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from placelint.graph.nodes import Function, Node
from placelint.messages.interpolation import interpolate
from placelint.output.terminal import printable
from placelint.project.files.documents import is_notebook
from placelint.project.schedule.placing import Placed
from placelint.source import HOLE

# The error for a resource edge has no tags. TensorFlow 2 quotes the names in it, and 1.15 does not.
_EDGE_END = re.compile(r"\b(?:src|dst) node is (?:name=')?+([\w./>-]++)")
# TensorFlow 1.15 expands its own tags, but often to a line of its own.
_MISPLACED = re.compile(r"\bnode ([\w./>-]++) \(defined at [^()]{0,1000}?[/\\]framework[/\\]ops\.py:\d+\)")


class Rewritten(NamedTuple):
    text: str
    warnings: list[str]


class _Ops(Mapping[str, Node]):
    """By name. For an op that is not modelled by itself, gives the one that it is named under."""

    def __init__(self, placed: Placed) -> None:
        self._nodes: dict[str, Node] = {}
        self.asked: dict[str, Node | None] = {}
        # Graphs may share names, and the one that fails to place is the likeliest to be meant.
        executions = sorted(placed.trace.executions, key=lambda execution: not execution.placement.conflicts)
        for node in _with_bodies(node for execution in executions for node in execution.nodes):
            self._nodes.setdefault(node.name, node)

    def __iter__(self) -> Iterator[str]:
        return iter(self._nodes)

    def __len__(self) -> int:
        return len(self._nodes)

    def __getitem__(self, name: str) -> Node:
        owner = name
        while owner and owner not in self._nodes:
            owner = owner.rpartition("/")[0]
        self.asked[name] = self._nodes.get(owner)
        return self._nodes[owner]


def rewrite_log(log: str, placed: Placed) -> Rewritten:
    ops = _Ops(placed)
    lines = []
    for line in log.split("\n"):
        rewritten = interpolate(_tagged(line, ops), ops)
        if rewritten != line:
            if is_notebook(placed.path):
                rewritten = placed.sources.in_cells(rewritten, placed.path)
            parts = rewritten.replace(HOLE, "?").replace("\t", "    ").split("\n")
            rewritten = "\n".join(map(printable, parts))
        lines.append(rewritten)
    return Rewritten("\n".join(lines), list(_warnings(ops)))


def _tagged(line: str, ops: _Ops) -> str:
    """With tags for the known ops that the line names without one."""
    ends = [name for name in dict.fromkeys(_EDGE_END.findall(line)) if name in ops]
    line = _MISPLACED.sub(lambda found: f"{{{{node {found[1]}}}}}" if found[1] in ops else found[0], line)
    return line + "".join(f"\n{{{{colocation_node {name}}}}}" for name in ends)


def _warnings(ops: _Ops) -> Iterator[str]:
    if not ops.asked:
        yield "the log names no op; `placelint check` may find the cause"
    for name, node in ops.asked.items():
        if node is None:
            yield f"found no op `{name}`; `placelint place` lists those that it knows"
        elif node.name != name:
            yield f"found no op `{name}`, and showed the line and scopes of `{node.name}` for it"


def _with_bodies(nodes: Iterable[Node]) -> Iterator[Node]:
    waiting = list(nodes)
    seen: set[Function] = set()
    for node in waiting:
        yield node
        for function in node.functions:
            if function not in seen:
                seen.add(function)
                waiting += function.nodes
