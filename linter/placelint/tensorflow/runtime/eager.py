"""Eager ops: each is a small graph, placed as it runs."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field, replace

from placelint.graph.devices import ANYWHERE, UNSET, DeviceName
from placelint.graph.hardware import DeviceSet
from placelint.graph.nodes import Node
from placelint.interpreter.modelling import current
from placelint.placement.ops import EXEMPT
from placelint.tensorflow.runtime.placing import execute, record, settled
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.visible_devices import DeviceConfiguration, eager_devices, logical_counts
from placelint.trace import Execution


@dataclass
class EagerState:
    """Where eager ops have run, and the placements that need not be worked out again."""

    devices: dict[Node, DeviceName] = field(default_factory=dict)  # Where each op ran; fields may be unknown.
    uneventful: dict[Hashable, DeviceName | None] = field(default_factory=dict)
    latest: Execution | None = None


def eager_soft() -> bool | None:
    state = runtime()
    if state.soft is None:
        return (
            True
            if state.behaviour.eager_soft_by_default or not state.assumptions.has_unknown_caller
            else None
        )
    return settled(state.soft)


def device_of(node: Node) -> DeviceName:
    return runtime().state(EagerState).devices.get(node, ANYWHERE)


def run_eagerly(node: Node) -> None:
    state = runtime()
    eager = state.state(EagerState)
    current().executions += 1
    state.switches.note_op(node.op)
    resources = [given.node for given in node.inputs if given.dtype == "resource"]
    assigned = {resource: device_of(resource) for resource in resources if node.op not in EXEMPT}
    if assigned:
        node.requested, node.malformed = UNSET, None  # The resource's device wins, even over an absent one.
    elif node.op == "Const" and not state.behaviour.eager_constants_follow_scope:
        node.requested = _host_for_constant(node.requested)
    soft, configuration = eager_soft(), state.state(DeviceConfiguration)
    key = (
        *(node.op, node.kernels, node.requested, node.malformed, soft, *assigned.values()),
        *(*logical_counts().values(), configuration.is_remote, configuration.own_task),
    )
    executions = state.trace.executions
    if key in eager.uneventful and executions and executions[-1] is eager.latest:
        latest = executions[-1]
        latest.nodes.append(node)  # type: ignore[attr-defined]
        device = latest.placement.devices[node] = eager.uneventful[key]
    else:
        device = _place(node, assigned, soft, key)
    eager.devices[node] = device or ANYWHERE
    if "resource" not in node.dtypes or not assigned:
        return
    node.attrs.setdefault("variable", resources[0].attrs.get("variable", resources[0]))


def _host_for_constant(requested: DeviceName) -> DeviceName:
    """It is made on the local CPU, and copied only if its scope names the first CPU of some task."""
    if not requested.is_known:
        return requested
    names_first_cpu = requested.type in (None, "CPU") and requested.id in (None, 0)
    return (requested if names_first_cpu else UNSET)._replace(type="CPU", id=0)


def _is_absent_elsewhere(requested: DeviceName, devices: DeviceSet) -> bool:
    """An op for another task is sent to the device that it names, so soft placement never sees it."""
    if runtime().state(DeviceConfiguration).own_task is None or not requested.is_known:
        return False
    is_elsewhere = not DeviceName(*requested[:3]).matches(devices.own_task)
    return is_elsewhere and not any(map(requested.matches, devices.devices))


def _place(
    node: Node, assigned: dict[Node, DeviceName], soft: bool | None, key: Hashable
) -> DeviceName | None:
    state = runtime()
    eager = state.state(EagerState)
    devices, assumed = eager_devices([node.requested, *assigned.values()])
    is_firm = not assumed and _is_absent_elsewhere(node.requested, devices)
    execution = execute("eager", [*assigned, node], devices, False if is_firm else soft, assigned)
    if is_firm:
        conflicts = execution.placement.conflicts
        conflicts[:] = [replace(conflict, soft_helps=False) for conflict in conflicts]
    execution.has_assumed_devices, execution.is_local = assumed, True
    execution.configured_at = state.soft_at
    placement = execution.placement
    if not (placement.conflicts or placement.notices or execution.strict_conflicts):
        eager.uneventful[key], eager.latest = placement.devices[node], execution
    record(execution)
    return placement.devices[node]
