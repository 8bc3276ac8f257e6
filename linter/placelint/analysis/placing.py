"""The one path through a program that `place` shows."""

from __future__ import annotations

from placelint.analysis.jobs import AnalysisJob, ProjectView
from placelint.analysis.paths import run_to_the_end
from placelint.analysis.runs import Entry
from placelint.graph.nodes import Node
from placelint.interpreter.state.plan import Plan
from placelint.tensorflow.runtime.graph_builder import OPAQUE
from placelint.tensorflow.runtime.state import Assumptions
from placelint.trace import Execution, Trace


def trace_program(job: AnalysisJob, project: ProjectView) -> Trace:
    run, _ = run_to_the_end(
        Entry(job, project), Assumptions(job.version, job.hardware, places_whole_graphs=True), Plan()
    )
    trace = run.trace
    trace.limits_hit = list(run.machine.first_limits_hit())
    for execution in trace.executions:
        execution.nodes = [node for node in execution.nodes if node.op != OPAQUE]
        if job.hardware is None:
            devices = execution.placement.devices
            devices.update({node: None for node in execution.nodes if not _is_everywhere(node, execution)})
    return trace


def _is_everywhere(node: Node, execution: Execution) -> bool:
    """Whether every machine that runs the program gives the op the same device."""
    device = execution.placement.devices[node]
    if device is None or not (execution.is_local or node.requested.task is not None):
        return False
    if device.type == "CPU":
        return device.id == 0 or execution.soft is False
    return execution.soft is False and node.requested.id is not None
