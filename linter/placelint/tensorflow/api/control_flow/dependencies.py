"""`tf.group` and `tf.tuple`, which make ops wait for others on the devices of those others."""

from __future__ import annotations

from placelint.interpreter.modelling import MORE, Unknown, Value, collect
from placelint.tensorflow.api.array_ops import identity
from placelint.tensorflow.runtime.emitting import (
    as_name,
    emit_action,
    emit_op,
    opaque,
)
from placelint.tensorflow.runtime.nest import leaves
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import after, colocated, named, on_device
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.tensors import Operation, Tensor


@models("group")
def group(inputs: Value, name: Value = None) -> Operation | None:
    """One NoOp waits on each device that has an input, and another waits for those."""
    if runtime().graph.is_eager:
        return None
    parts = [getattr(part, "pending_", part) for part in leaves(inputs)]
    by_device: dict[str, list[Value]] = {}
    for part in parts:
        if isinstance(part, Tensor | Operation):
            by_device.setdefault(part.device, []).append(part)
    if any(isinstance(part, Unknown) for part in parts):
        waited = opaque(*parts)
        by_device.setdefault(waited.device, []).append(waited)
    with named(name, "group_deps") as scope:
        if len(by_device) == 1:
            return _wait_on(*by_device.popitem(), scope)
        with after([_wait_on(device, by_device[device], "NoOp") for device in sorted(by_device)]):
            return emit_action("NoOp", name=scope)


def _wait_on(device: str, parts: list[Value], name: str) -> Operation:
    with on_device(device), after(parts):
        waiting: Operation = emit_op("NoOp", [], {}, name, internal=name == "NoOp")
        return waiting


@models("python.ops.control_flow_ops.with_dependencies")
def with_dependencies(dependencies: Value, output_tensor: Value, name: Value = None) -> Value:
    """An Identity of the tensor, colocated with it, that waits for the dependencies."""
    if runtime().graph.is_eager:
        return output_tensor
    with colocated(output_tensor), after(dependencies):
        return identity(output_tensor, as_name(name, "control_dependency"))


@models("tuple")
def gated(tensors: Value, name: Value = None, control_inputs: Value = None) -> Value:
    """`tf.tuple`: no tensor is ready until all are."""
    if runtime().graph.is_eager:
        return tensors
    with named(name, "tuple"):
        listed = collect(tensors)
        gate = group([listed, control_inputs])
        return [each if each is None or each is MORE else with_dependencies([gate], each) for each in listed]
