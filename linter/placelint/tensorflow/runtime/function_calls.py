"""Running a traced function: its whole body is placed, or XLA compiles it for one device."""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from functools import cache, partial, reduce

from placelint.graph.devices import ANYWHERE, UNSET, DeviceName, is_plugin_type
from placelint.graph.hardware import DeviceSet
from placelint.graph.nodes import Function, Node, Output
from placelint.interpreter.modelling import current
from placelint.placement.inlining import inline_calls
from placelint.placement.names import either
from placelint.placement.ops import CALLS, EVERY_KERNEL
from placelint.tensorflow.runtime.eager import EagerState, device_of, eager_soft
from placelint.tensorflow.runtime.errors import error_class
from placelint.tensorflow.runtime.layouts import fails_on_cpu, note_run
from placelint.tensorflow.runtime.placing import execute, record
from placelint.tensorflow.runtime.pruning import COMPILED, Certainty, survivors
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.visible_devices import eager_devices
from placelint.tensorflow.runtime.xla import compile_call, holds
from placelint.trace import CompiledCall, Execution, Resource, XlaChoice

_IN_HOST_MEMORY = (None, "int32", "string", "variant")


class _Placed(dict[Hashable, DeviceName]):
    """Where each call that has run left its results, by everything that its placement depends on."""


class _Colocating(dict[Function, bool]):
    """Whether a body holds a `colocate_with`. Only then do the devices of its plain tensors matter."""

    def __missing__(self, body: Function) -> bool:
        self[body] = any(
            any(scope.by_user for scope in node.colocation_scopes) or any(self[f] for f in node.functions)
            for node in body.nodes
        )
        return self[body]


def run_eager_call(call: Node) -> None:
    """The call itself has already been given a device, like any eager op."""
    state = runtime()
    colocates = state.state(_Colocating)[call.functions[0]]
    devices = {
        given: ANYWHERE if given.dtype in _IN_HOST_MEMORY else device_of(given.node)
        for given in call.inputs
        if given.dtype == "resource" or colocates
    }
    state.state(EagerState).devices[call] = _run(call, device_of(call), devices, None, eager_soft())


def run_placed(execution: Execution, needed: Collection[Node], is_run: Callable[[Node], Certainty]) -> None:
    """Runs the ops that can still fail once placed: calls, and those with their channels first."""
    placed = execution.placement.devices
    for node in execution.nodes:
        origin = node.attrs.get("origin", node)
        device = placed.get(node)
        if (
            device
            and device.type == "CPU"
            and fails_on_cpu(node)
            and holds(is_run(origin), node, "`{}` runs")
        ):
            note_run(origin, device)
        if node.op in CALLS and node.functions and origin in needed:
            resources = [given for given in node.inputs if given.dtype == "resource"]
            devices = {given: placed.get(given.node) or ANYWHERE for given in resources}
            _run(node, placed[node] or ANYWHERE, devices, execution, execution.soft, partial(is_run, origin))


def _run(
    call: Node,
    device: DeviceName,
    inputs: Mapping[Output, DeviceName],
    outer: Execution | None,
    soft: bool | None,
    is_run: Callable[[], Certainty] = lambda: Certainty.SURELY,
) -> DeviceName:
    """Returns the device of the results."""
    state = runtime()
    body = call.functions[0]
    assigned = {
        argument: inputs[given]
        for argument, given in zip(body.arguments, call.inputs, strict=False)
        if given in inputs
    }
    key = (body, device, soft, *assigned.values())
    done = state.state(_Placed)
    if key in done:
        return done[key]
    if call.attrs.get(COMPILED):
        lacks_resources = _check_resources(call, device, assigned)
        if not (device.is_known and device.type and is_plugin_type(device.type)):
            compile_call(call, device, lacks_resources=lacks_resources, is_run=is_run)
        if outer is not None:
            return device  # Whether it runs depends on the caller, so the next call is judged again.
        done[key] = device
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
        homes = {result: _home(result, assigned, devices, device) for result in body.results}
        for result, home in homes.items():
            if result.dtype == "resource" and home.is_known and (source := _copy_of(result.node, nodes)):
                returned = Node(
                    source.name, "_Retval", source.stack, [Output(source, result.position)], (), EVERY_KERNEL
                )
                returned.device_scope, returned.internal = _source(result).device_scope, True
                nodes.append(returned)
                assigned[returned] = home
        # Inlining copies a parameter that is colocated with something.
        copies = (node for node in nodes if node.op == "_Arg" and node.attrs.get("origin") in assigned)
        assigned |= {node: assigned[node.attrs["origin"]] for node in copies}
        execution = execute("function", nodes, devices, soft, assigned, default_device=default)
        execution.has_assumed_devices, execution.is_local = assumed, outer is None or outer.is_local
        execution.configured_at = state.soft_at if outer is None else outer.configured_at
        execution.call = call
        record(execution)
        kept = cache(lambda: survivors(body, is_compiled=False))
        compiled = {node.attrs.get("origin", node) for node in nodes if node.attrs.get(COMPILED)}
        run_placed(execution, compiled, lambda node: min(is_run(), kept().get(node, Certainty.NO)))
        done[key] = reduce(either, homes.values()) if homes else device
    return done[key]


def _source(result: Output) -> Node:
    node = result.node
    while node.op == "Identity" and node.requested == UNSET and not node.colocated_with:
        node = node.inputs[0].node
    return node


def _home(
    result: Output, assigned: Mapping[Node, DeviceName], devices: DeviceSet, default: DeviceName
) -> DeviceName:
    """A result is pinned, before placement, to the device that its maker asks for."""
    source = _source(result)
    if source in assigned:
        return assigned[source]
    if source.colocated_with or source.op == "_Arg" or result.dtype in _IN_HOST_MEMORY:
        return ANYWHERE
    if result.dtype == "resource" and (source.requested == UNSET or source.functions):
        return ANYWHERE
    if not source.requested.is_known:
        return ANYWHERE
    matching = [device for device in devices.devices if device.matches(source.requested)]
    if not matching or default in matching:
        return default
    return matching[0] if len(matching) == 1 else ANYWHERE


def _copy_of(original: Node, inlined: Sequence[Node]) -> Node | None:
    copies = (node for node in inlined if node.attrs.get("origin", node) is original)
    return next((node for node in copies if node.op == original.op), None)


def _check_resources(call: Node, device: DeviceName, assigned: Mapping[Node, DeviceName]) -> bool:
    """Records where a compiled call's resources are. Returns whether any is on another device."""
    if not device.is_known:
        return False
    resources = tuple(
        _resource(argument.attrs.get("variable", argument), place, device)
        for argument, place in assigned.items()
        if place.is_known and argument.dtypes == ("resource",)
    )
    if device.type and is_plugin_type(device.type):
        # A variable that asks for no device may well be on the plug-in's.
        resources = tuple(resource for resource in resources if resource.why == "requested")
    is_apart = any(not resource.device.matches(device) for resource in resources)
    if is_apart:
        error = error_class("InvalidArgumentError")(None, None, "Trying to access resource")
        if current().recovers_from(error):
            current().throw(error)
    choice: XlaChoice = call.attrs[COMPILED]
    scope = call.device_scope if call.requested != UNSET else None
    runtime().trace.compiled_calls.append(
        CompiledCall(
            call.functions[0].name,
            call.stack,
            device,
            scope,
            choice.site,
            choice.is_automatic,
            resources,
            choice,
        )
    )
    return is_apart


def _resource(variable: Node, device: DeviceName, compiled_for: DeviceName) -> Resource:
    wanted = variable.requested.type or compiled_for.type
    if variable.kernels is not None and wanted not in dict(variable.kernels):
        return Resource(variable, device, "no-kernel")
    if variable.requested.type is None:
        return Resource(variable, device, "default")
    return Resource(variable, device, "requested" if variable.requested.matches(device) else "absent-device")
