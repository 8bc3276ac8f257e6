"""The switches between TensorFlow 1 and 2 behaviour."""

from __future__ import annotations

from placelint.interpreter.modelling import Unknown, Value, current
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import Scope
from placelint.tensorflow.runtime.state import runtime

_SWITCHES = {
    "eager_execution": ("eager_enabled",),
    "resource_variables": ("resource_variables",),
    "control_flow_v2": ("control_flow_v2",),
    "tensor_equality": ("tensor_equality",),
    "v2_behavior": ("eager_enabled", "resource_variables", "control_flow_v2", "tensor_equality"),
}


def _switch(fields: tuple[str, ...], value: bool) -> Value:
    return lambda: vars(runtime()).update(dict.fromkeys(fields, value))


for _name, _fields in _SWITCHES.items():
    models(f"compat.v1.enable_{_name}")(_switch(_fields, True))
    models(f"compat.v1.disable_{_name}")(_switch(_fields, False))


@models("executing_eagerly", "python.eager.context.executing_eagerly")
def _executing_eagerly() -> bool:
    return runtime().graph.is_eager


@models(
    "compat.v1.executing_eagerly_outside_functions",
    "python.framework.ops.executing_eagerly_outside_functions",
)
def _executing_eagerly_outside_functions() -> bool:
    return runtime().outermost.is_eager


@models("inside_function", "python.framework.ops.inside_function")
def _inside_function() -> bool:
    return runtime().graph.is_function


@models("compat.v1.resource_variables_enabled")
def _resource_variables_enabled() -> bool:
    return runtime().resource_variables


@models("compat.v1.control_flow_v2_enabled")
def _control_flow_v2_enabled() -> bool:
    return runtime().control_flow_v2


@models("python.eager.context.eager_mode")
def _eager_mode() -> Scope:
    return Scope(lambda: runtime().building(runtime().eager))


@models("python.eager.context.graph_mode")
def _graph_mode() -> Scope:
    return Scope(lambda: runtime().building(runtime().default_graph))


@models("config.set_soft_device_placement")
def _set_soft_device_placement(enabled: Value) -> None:
    runtime().soft, runtime().soft_at = enabled, current().site()


@models("config.get_soft_device_placement")
def _get_soft_device_placement() -> Value:
    state = runtime()
    if state.soft is None and state.assumptions.has_unknown_caller:
        return Unknown("soft placement")
    return state.graph.is_eager if state.soft is None else state.soft
