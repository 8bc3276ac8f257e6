"""The switches between TensorFlow 1 and 2 behaviour."""

from __future__ import annotations

from collections.abc import Callable

from placelint.interpreter.modelling import Value
from placelint.tensorflow.api.config_proto import field
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.visible_devices import DeviceConfiguration

_SWITCHES = {
    "eager_execution": ("eager_enabled",),
    "resource_variables": ("resource_variables",),
    "control_flow_v2": ("control_flow_v2",),
    "tensor_equality": ("tensor_equality",),
    "v2_behavior": ("eager_enabled", "resource_variables", "control_flow_v2", "tensor_equality"),
}


def _may_choose_devices(config: Value) -> bool:
    paths = ("device_count", "gpu_options.visible_device_list", "gpu_options.experimental.virtual_devices")
    values = [field(config, path) for path in paths]
    return not all(isinstance(value, dict | list | str) and not value for value in values)


def _switch(fields: tuple[str, ...], value: bool) -> Callable[[], None]:
    return lambda: vars(runtime()).update(dict.fromkeys(fields, value))


for _name, _fields in _SWITCHES.items():
    if _name != "eager_execution":
        models(f"compat.v1.enable_{_name}")(_switch(_fields, True))
    models(f"compat.v1.disable_{_name}")(_switch(_fields, False))


@models("compat.v1.enable_eager_execution")
def _enable_eager_execution(config: Value = None) -> None:
    """A config can add CPUs and hide GPUs. Its `allow_soft_placement` is ignored."""
    runtime().eager_enabled = True
    if config is not None:
        runtime().startup.is_followed = False
    if config is not None and _may_choose_devices(config):
        runtime().state(DeviceConfiguration).is_lost = True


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
