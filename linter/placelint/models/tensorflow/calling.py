"""Running a traced function: its whole body is placed, or XLA compiles it for one device."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping

from placelint.graph.devices import ANYWHERE, UNSET, DeviceName
from placelint.graph.hardware import DeviceSet
from placelint.graph.nodes import Node
from placelint.interpreter.machine import current
from placelint.models.tensorflow.eager import device_of, eager_soft
from placelint.models.tensorflow.errors import error_class
from placelint.models.tensorflow.placing import execute, record
from placelint.models.tensorflow.runtime import runtime
from placelint.models.tensorflow.visibility import eager_devices
from placelint.placement.inlining import inline_calls
from placelint.placement.ops import CALLS
from placelint.trace import CompiledCall, Execution, Resource

COMPILED = "_XlaMustCompile"


class _Placed(set[Hashable]):
    """The calls that have run, by everything that their placement depends on."""


def run_eager_call(call: Node) -> None:
    """The call itself has already been given a device, like any eager op."""
    devices = {given.node: device_of(given.node) for given in call.inputs if given.dtype == "resource"}
    _run(call, device_of(call), devices, None, eager_soft())


def run_calls(execution: Execution, needed: Collection[Node] | None = None) -> None:
    """Runs the calls that a placement has left whole."""
    placed = execution.placement.devices
    for node in execution.nodes:
        if (
            node.op in CALLS
            and node.functions
            and (needed is None or node.attrs.get("origin", node) in needed)
        ):
            devices = {given.node: placed.get(given.node) or ANYWHERE for given in node.inputs}
            _run(node, placed[node] or ANYWHERE, devices, execution, execution.soft)


def _run(
    call: Node,
    device: DeviceName,
    inputs: Mapping[Node, DeviceName],
    outer: Execution | None,
    soft: bool | None,
) -> None:
    state = runtime()
    body = call.functions[0]
    assigned = {
        argument: inputs[given.node]
        for argument, given in zip(body.arguments, call.inputs, strict=False)
        if given.dtype == "resource"
    }
    key = (body, device, soft, *assigned.values())
    if key in state.state(_Placed):
        return
    if call.attrs.get(COMPILED):
        _compile(call, device, assigned)
    else:
        current().spend(len(body.nodes) // 4)
        nodes = inline_calls(body.nodes, state.version)
        devices: DeviceSet
        if outer is None or outer.has_assumed_devices:
            devices, assumed = eager_devices(
                {*(node.requested for node in nodes), *assigned.values(), device}
            )
        if outer is not None and not (outer.has_assumed_devices and outer.is_local):
            devices, assumed = outer.devices, outer.has_assumed_devices
        default = device if device.is_known else None
        execution = execute("function", nodes, devices, soft, assigned, default_device=default)
        execution.has_assumed_devices, execution.is_local = assumed, outer is None or outer.is_local
        execution.configured_at = state.soft_at if outer is None else outer.configured_at
        record(execution)
        run_calls(execution, {node.attrs.get("origin", node) for node in nodes if node.attrs.get(COMPILED)})
    state.state(_Placed).add(key)


def _compile(call: Node, device: DeviceName, assigned: Mapping[Node, DeviceName]) -> None:
    if not device.is_known:
        return
    resources = tuple(
        _resource(argument.attrs.get("variable", argument), place, device)
        for argument, place in assigned.items()
        if place.is_known
    )
    if any(resource.device != device for resource in resources):
        error = error_class("InvalidArgumentError")(None, None, "Trying to access resource")
        if current().recovers_from(error):
            current().throw(error)
    compiled_at, is_automatic = call.attrs[COMPILED]
    scope = call.device_scope if call.requested != UNSET else None
    runtime().trace.compiled_calls.append(
        CompiledCall(call.functions[0].name, call.stack, device, scope, compiled_at, is_automatic, resources)
    )


def _resource(variable: Node, device: DeviceName, compiled_for: DeviceName) -> Resource:
    wanted = variable.requested.type or compiled_for.type
    if variable.kernels is not None and wanted not in dict(variable.kernels):
        return Resource(variable, device, "no-kernel")
    if variable.requested.type is None:
        return Resource(variable, device, "default")
    return Resource(variable, device, "requested" if variable.requested.matches(device) else "absent-device")
