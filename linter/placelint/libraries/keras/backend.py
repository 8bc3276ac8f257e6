"""The functions of `keras.backend` and `keras.config` that read and change Keras's settings."""

from __future__ import annotations

from contextlib import nullcontext

from placelint.interpreter.modelling import Declined, Model, TensorValue, Unknown, Value, call, get_attribute
from placelint.libraries.keras.generations import KERAS_3
from placelint.libraries.keras.keras_object import forget_names, in_keras
from placelint.libraries.keras.settings import KerasSettings, uses_tensorflow
from placelint.tensorflow.runtime.nest import leaves
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import Scope, users_device_scope
from placelint.tensorflow.runtime.state import api, runtime


@models("keras.device")
def _device(device_name: Value) -> Scope:
    """`tf.device`, on TensorFlow. Other backends have names of their own, such as "cuda:0"."""
    if not uses_tensorflow(KERAS_3):
        return Scope(nullcontext)
    return users_device_scope(device_name, names_only=True)


@models("keras.config.backend")
def _backend() -> str | Unknown:
    return runtime().switches.keras_backend


@models("keras.config.set_backend")
def _set_backend(backend: Value) -> None:
    runtime().switches.choose_keras_backend(backend)


@in_keras("backend.floatx")
def _floatx() -> Value:
    return runtime().state(KerasSettings).floatx


@in_keras("backend.epsilon")
def _epsilon() -> Value:
    return runtime().state(KerasSettings).epsilon


@in_keras("backend.set_epsilon")
def _set_epsilon(value: Value) -> None:
    runtime().state(KerasSettings).epsilon = value


@in_keras("backend.set_floatx")
def _set_floatx(value: Value) -> None:
    runtime().state(KerasSettings).floatx = value


@in_keras("backend.set_image_data_format")
def _set_image_data_format(data_format: Value) -> None:
    runtime().state(KerasSettings).image_data_format = data_format


@in_keras("mixed_precision.Policy", "mixed_precision.experimental.Policy")
class _Policy(Model):
    """Names the dtypes in which layers compute and keep their weights, as "mixed_float16" does."""

    def __init__(self, name: Value = None, *_: Value, **__: Value) -> None:
        self.name = name


@in_keras("mixed_precision.set_global_policy", "mixed_precision.experimental.set_policy")
def _set_policy(policy: Value) -> None:
    runtime().state(KerasSettings).policy = policy


@models("config.experimental.enable_op_determinism")
def _enable_op_determinism() -> None:
    runtime().switches.determinism = True


@models("python.framework.config.disable_op_determinism")
def _disable_op_determinism() -> None:
    runtime().switches.determinism = False


@in_keras("backend.set_session")
def _set_session(session: Value) -> None:
    runtime().state(KerasSettings).session = session


@in_keras("backend.get_session")
def get_session() -> Value:
    state = runtime()
    settings = state.state(KerasSettings)
    if state.sessions:
        return state.sessions[-1]
    session = settings.session
    if session is None or (
        not isinstance(session, Unknown) and getattr(session, "graph_", None) is not state.default_graph
    ):
        config = api("compat.v1.ConfigProto")(allow_soft_placement=True)
        settings.session = api("compat.v1.Session")(config=config)
    return settings.session


class _GraphFunction(Model):
    """What `backend.function` gives in a graph: a call feeds its inputs and runs Keras's session."""

    def __init__(self, inputs: Value, fetches: Value) -> None:
        self.inputs_, self.fetches_ = inputs, fetches

    def __call__(self, inputs: Value) -> Value:
        feeds = dict.fromkeys(leaves(self.inputs_))
        call(get_attribute(get_session(), "run"), self.fetches_, feeds)
        return Unknown(TensorValue())


@in_keras("backend.function")
def _function(inputs: Value, outputs: Value, updates: Value = None) -> _GraphFunction:
    if runtime().outermost.is_eager:
        raise Declined("eager Keras makes a function of the ops between them")
    return _GraphFunction(inputs, [outputs, updates])


@in_keras("backend.clear_session")
def _clear_session() -> None:
    state = runtime()
    forget_names()
    state.state(KerasSettings).session = None
    if not state.entered:
        api("compat.v1.reset_default_graph")()


@in_keras("utils.set_random_seed", "backend.set_learning_phase", "utils.plot_model")
def _no_effect() -> None:
    pass
