"""Graphs that are built and run nowhere in sight: someone will run them, with unknown settings."""

from __future__ import annotations

from placelint.placement.inlining import inline_calls
from placelint.tensorflow.runtime.placing import execute
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.visible_devices import (
    machine_devices,
    physical_counts,
    remote_devices,
)


def place_unrun_graphs() -> None:
    state = runtime()
    hardware = state.assumptions.hardware
    # A program that runs some graph has had its chance to run the others.
    has_run_one = any(execution.kind == "session" for execution in state.trace.executions)
    for graph in state.graphs:
        if graph.is_consumed or not graph.nodes or (has_run_one and not graph.has_escaped):
            continue
        nodes = inline_calls(graph.nodes, state.version, keep_calls=True)
        requests = {node.requested for node in nodes}
        if hardware is None or hardware.is_cluster:
            devices, assumed = remote_devices(None, [], requests)
        else:
            devices, assumed = machine_devices(physical_counts(), requests)
        execution = execute("unrun", nodes, devices, None, {}, stack=nodes[-1].stack)
        execution.has_assumed_devices = assumed
        state.trace.executions.append(execution)
