"""Runs the placer where TensorFlow would, and records what came of it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Literal

from placelint.graph.devices import DeviceName
from placelint.graph.hardware import DeviceSet
from placelint.graph.nodes import Node
from placelint.interpreter.modelling import Value, current
from placelint.placement.placer import place
from placelint.source import Stack
from placelint.tensorflow.runtime.errors import error_class
from placelint.tensorflow.runtime.failures import note_failure
from placelint.tensorflow.runtime.state import runtime
from placelint.trace import Execution, Rejection


def settled(setting: Value) -> bool | None:
    """A switch that the user's code set, or None if it is unknown."""
    return bool(setting) if setting is None or isinstance(setting, bool | int) else None


def execute(
    kind: Literal["session", "unrun", "eager", "function"],
    nodes: Sequence[Node],
    devices: DeviceSet,
    soft: bool | None,
    assigned: Mapping[Node, DeviceName],
    *,
    default_device: DeviceName | None = None,
    stack: Stack | None = None,
) -> Execution:
    """Places the nodes. If `soft` is unknown, a device is given only where both settings agree."""
    version = runtime().version
    placement = place(
        nodes,
        devices,
        soft=soft is not False,
        version=version,
        assigned=assigned,
        default_device=default_device,
    )
    execution = Execution(kind, stack or current().stack(), nodes, devices, soft, placement)
    execution.assigned, execution.default_device = assigned, default_device
    if soft is None:
        strict = place(
            nodes, devices, soft=False, version=version, assigned=assigned, default_device=default_device
        )
        blamed = {conflict.node for conflict in placement.conflicts}
        execution.strict_conflicts = [
            conflict for conflict in strict.conflicts if conflict.node not in blamed and conflict.soft_helps
        ]
    return execution


def placement_error() -> Exception:
    error: Exception = error_class("InvalidArgumentError")(None, None, "Cannot assign a device")
    return error


def record(execution: Execution) -> None:
    """Adds to the trace. The analysis goes on past a failure, unless the program waits to catch it."""
    runtime().trace.executions.append(execution)
    if execution.kind == "function" and runtime().graph.is_eager:
        runtime().startup.start()
    if execution.placement.conflicts or execution.strict_conflicts:
        error = placement_error()
        execution.is_expected = current().recovers_from(error)
        if execution.is_expected and execution.placement.conflicts:
            current().throw(error)
        if execution.placement.conflicts:
            note_failure()


def reject(rejection: Rejection, error: Exception) -> None:
    """TensorFlow's Python would raise `error` here."""
    if current().recovers_from(error):
        current().throw(error)
    runtime().trace.rejections.append(rejection)
    note_failure()
