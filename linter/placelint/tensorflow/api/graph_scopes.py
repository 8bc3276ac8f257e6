"""`tf.device`, `colocate_with`, `name_scope`, `control_dependencies` and `init_scope`."""

from __future__ import annotations

from types import FunctionType

from placelint.interpreter.modelling import Value, call, get_attribute
from placelint.tensorflow.runtime.graphs import Graph
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import (
    Scope,
    after,
    init_scope,
    named,
    users_colocation,
    users_device_scope,
)
from placelint.tensorflow.runtime.state import runtime


def _patched_method(name: str) -> Value:
    """In a graph, the function of this name calls the graph's method, which a program may have replaced."""
    graph = runtime().graph
    if graph.is_eager or type(vars(Graph)[name]) is FunctionType:
        return None
    return get_attribute(Graph.of_(graph), name)


@models("compat.v1.device")
def _device(device_name_or_function: Value) -> Value:
    if (method := _patched_method("device")) is not None:
        return call(method, device_name_or_function)
    return users_device_scope(device_name_or_function)


@models("compat.v2.device")
def _device_v2(device_name: Value) -> Value:
    if (method := _patched_method("device")) is not None:
        return call(method, device_name)
    return users_device_scope(device_name, names_only=True)


@models("python.eager.context.device")
def _eager_device(name: Value) -> Scope:
    return users_device_scope(name, runtime().eager)


@models(
    "compat.v1.colocate_with",
    "python.framework.ops.colocate_with",
    "python.framework.ops._colocate_with_for_gradient",
)
def _colocate_with(op: Value, ignore_existing: Value = False) -> Value:
    if (method := _patched_method("colocate_with")) is not None:
        return call(method, op, ignore_existing)
    return users_colocation(op, ignore_existing)


@models("name_scope", "python.framework.ops.name_scope")
def _name_scope(name: Value, default_name: Value = None) -> Scope:
    return Scope(lambda: named(default_name if name is None else name))


@models("control_dependencies")
def _control_dependencies(control_inputs: Value) -> Scope:
    return Scope(lambda: after(control_inputs))


@models("init_scope")
def _init_scope() -> Scope:
    return Scope(init_scope)
