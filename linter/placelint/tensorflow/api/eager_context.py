"""The eager context, which holds the settings behind `tf.config`, and the switches that it owns."""

from __future__ import annotations

from placelint.interpreter.modelling import Model, Unknown, Value, current
from placelint.tensorflow.api import config, device_setup
from placelint.tensorflow.api.distribute.resolvers import connect_to_host
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import Scope, users_device_scope
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.visible_devices import DeviceConfiguration


@models("python.eager.context.eager_mode")
def _eager_mode() -> Scope:
    return Scope(lambda: runtime().building(runtime().eager))


@models("python.eager.context.graph_mode")
def _graph_mode() -> Scope:
    return Scope(lambda: runtime().building(runtime().default_graph))


@models("config.set_soft_device_placement", "python.eager.context.set_soft_device_placement")
def _set_soft_device_placement(enabled: Value) -> None:
    runtime().soft, runtime().soft_at = enabled, current().site()


@models("config.get_soft_device_placement")
def _get_soft_device_placement() -> Value:
    state = runtime()
    if state.soft is None and state.assumptions.has_unknown_caller:
        return Unknown("soft placement")
    return state.graph.is_eager if state.soft is None else state.soft


@models("python.eager.context._reset_context", "python.eager.context._set_context")
def _replace_context() -> None:
    state = runtime()
    state.soft, state.soft_at = Unknown("soft placement"), None
    state.state(DeviceConfiguration).is_lost = True
    state.startup.is_followed = False


class _Context(Model):
    """What `context.context()` returns. `tf.config` only passes its calls on to this."""

    list_physical_devices = staticmethod(config.list_physical_devices)
    list_logical_devices = staticmethod(config.list_logical_devices)
    get_visible_devices = staticmethod(config.get_visible_devices)
    set_visible_devices = staticmethod(device_setup.set_visible_devices)
    set_memory_growth = staticmethod(device_setup.set_memory_growth)
    num_gpus = staticmethod(config.num_gpus)

    @property
    def soft_device_placement(self) -> Value:
        return _get_soft_device_placement()

    @soft_device_placement.setter
    def soft_device_placement(self, enabled: Value) -> None:
        _set_soft_device_placement(enabled)

    _soft_device_placement = soft_device_placement

    def executing_eagerly(self) -> bool:
        return runtime().graph.is_eager

    def ensure_initialized(self) -> None:
        runtime().startup.start()

    def device(self, name: Value) -> Scope:
        return users_device_scope(name, runtime().eager)

    def set_logical_device_configuration(self, dev: Value, virtual_devices: Value) -> None:
        device_setup.set_logical_device_configuration(dev, virtual_devices)

    set_virtual_device_configuration = set_logical_device_configuration

    def set_logical_cpu_devices(self, num_cpus: Value, prefix: Value = "") -> None:
        runtime().state(DeviceConfiguration).splits["CPU", 0] = num_cpus if type(num_cpus) is int else None

    def enable_xla_devices(self) -> None:
        runtime().state(DeviceConfiguration).has_xla_devices = True

    def set_server_def(self, /, *_arguments: Value, **_keywords: Value) -> None:
        connect_to_host()

    update_server_def = enable_collective_ops = set_server_def


@models("python.eager.context.context", "python.eager.context.context_safe")
def _context() -> _Context:
    return runtime().state(_Context)
