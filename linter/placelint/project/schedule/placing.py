"""One program's ops, with the device that each will get."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from placelint.messages.findings import Omission
from placelint.project.errors import UsageError
from placelint.project.projects import Project
from placelint.project.results import Sources
from placelint.project.schedule.loader import ProjectLoader
from placelint.project.schedule.planning import Planner
from placelint.source import HOLE

if TYPE_CHECKING:
    from placelint.graph.devices import DeviceName
    from placelint.graph.nodes import Node
    from placelint.trace import Execution, Trace


class Op(NamedTuple):
    name: str
    op: str
    requested: str
    device: str | None  # None if it cannot be known, or the op fails to place.
    path: str
    line: int


class Graph(NamedTuple):
    kind: str  # "session", "unrun", "eager" or "function".
    ops: tuple[Op, ...]
    fails: bool


class Placed(NamedTuple):
    path: str
    graphs: tuple[Graph, ...]  # In the order that they run.
    incomplete: tuple[Omission, ...]
    trace: Trace
    sources: Sources


def place_file(project: Project, path: str) -> Placed:
    from placelint.analysis.placing import trace_program
    from placelint.project.schedule.analysing import job_for

    if not project.named.get(path):
        raise UsageError(f"{project.files.shown(path)}: expected one Python file or notebook")
    files, task = project.files, Planner(project).single_task(path)
    loader = ProjectLoader(project, task)
    trace = trace_program(job_for(task, loader), loader)
    problems = files.outline(path).problems or files.syntax_errors(path)
    incomplete = {*(Omission(path, line, reason) for line, reason in problems), *_cut_short(trace)}
    graphs = tuple(_graph(executions) for executions in executions_by_graph(trace))
    return Placed(path, graphs, tuple(sorted(incomplete)), trace, Sources([files]))


def _cut_short(trace: Trace) -> Iterator[Omission]:
    return (Omission(site.source.path, site.line, reason) for site, reason in trace.limits_hit)


def executions_by_graph(trace: Trace) -> list[list[Execution]]:
    """Consecutive eager ops make one graph, and so do the runs that place parts of one session graph."""
    groups: list[list[Execution]] = []
    group_of: dict[Node, list[Execution]] = {}
    for execution in trace.executions:
        group = None
        if execution.kind == "eager":
            group = groups[-1] if groups and groups[-1][0].kind == "eager" else None
        elif execution.kind != "function":
            group = next((group_of[node] for node in execution.nodes if node in group_of), None)
        if group is None:
            groups.append(group := [])
        group.append(execution)
        if execution.kind in ("session", "unrun"):
            group_of.update(dict.fromkeys(execution.nodes, group))
    return groups


def _graph(executions: list[Execution]) -> Graph:
    devices: dict[Node, DeviceName | None] = {}
    for execution in executions:
        devices.update((node, execution.placement.devices.get(node)) for node in execution.nodes)
    ops = tuple(_op(node, device) for node, device in devices.items())
    return Graph(executions[0].kind, ops, any(execution.placement.conflicts for execution in executions))


def _op(node: Node, device: DeviceName | None) -> Op:
    site = node.stack.site
    return Op(
        node.name.replace(HOLE, "?"),
        node.op,
        (node.malformed or str(node.requested)).replace(HOLE, "?"),
        str(device) if device is not None and device.is_known else None,
        site.source.path,
        site.line,
    )
