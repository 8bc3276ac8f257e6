"""The global step, and the learning rates that follow it."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack

from placelint.interpreter.modelling import MORE, Unknown, Value
from placelint.tensorflow.api.train.slots import is_plain_variable, zeros
from placelint.tensorflow.api.variable_scope import get_variable
from placelint.tensorflow.runtime.dtypes import dtype_object
from placelint.tensorflow.runtime.emitting import constant, convert, dtype_of, opaque_op
from placelint.tensorflow.runtime.graphs import Graph, collection
from placelint.tensorflow.runtime.partial_ops import sketch
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import named, on_device, replacing, under_unknown_scope
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.tensors import Tensor, run_in_session
from placelint.tensorflow.runtime.unknown_calls import may_have_made_variables

_KEY = "global_step"
_SMOOTH_DECAYS = {
    "exponential_decay": "ExponentialDecay",
    "polynomial_decay": "PolynomialDecay",
    "natural_exp_decay": "NaturalExpDecay",
    "inverse_time_decay": "InverseTimeDecay",
    "cosine_decay": "CosineDecay",
    "cosine_decay_restarts": "SGDRDecay",
    "linear_cosine_decay": "LinearCosineDecay",
    "noisy_linear_cosine_decay": "NoisyLinearCosineDecay",
}


@models("compat.v1.train.get_global_step", "contrib.framework.get_global_step")
def get_global_step(graph: Value = None) -> Value:
    if isinstance(graph, Unknown):
        return Unknown("the global step")
    builder = graph.graph_ if isinstance(graph, Graph) else runtime().default_graph
    listed = collection(builder, _KEY)
    by_name = (each for each in collection(builder, "variables", _KEY) if each.name == f"{_KEY}:0")
    found = next((each for each in listed if each is not MORE), None)
    if found is None:
        found = next(by_name, None)
    return Unknown("the global step") if found is None and listed else found


@models("compat.v1.train.create_global_step", "contrib.framework.create_global_step")
def create_global_step(graph: Value = None) -> Value:
    if isinstance(graph, Unknown):
        return Unknown("the global step")
    state = runtime()
    with ExitStack() as scopes:
        if isinstance(graph, Graph):
            scopes.enter_context(graph.entered_())
        if state.graph.is_eager:
            scopes.enter_context(on_device("cpu:0"))
        options = {"dtype": dtype_object("int64"), "trainable": False, "collections": ["variables", _KEY]}
        step = get_variable(_KEY, shape=[], initializer=zeros, **options)
        if state.graph.is_eager and is_plain_variable(step):
            state.default_graph.shared.collections[_KEY] = [step]
        return step


@models("compat.v1.train.get_or_create_global_step", "contrib.framework.get_or_create_global_step")
def get_or_create_global_step(graph: Value = None) -> Value:
    found = get_global_step(graph)
    if found is None:
        return create_global_step(graph)
    if not isinstance(found, Unknown):
        return found
    # Code that was not followed may have made it already, on any device.
    may_have_made_variables()
    with under_unknown_scope(), replacing(runtime().graph, colocations=()):
        return create_global_step(graph)


@models("compat.v1.train.global_step")
def _read_global_step(sess: Value, global_step_tensor: Value) -> Unknown:
    return run_in_session(global_step_tensor, None, sess)


def _decay(default_name: str) -> Callable[..., Value]:
    """A learning rate that follows the step. Eager code gets a function that computes it."""

    def decay(learning_rate: Value, global_step: Value, name: Value = None) -> Value:
        def rate() -> Tensor:
            with named(name, default_name) as scope:
                initial, step = convert(learning_rate, "float32", "learning_rate"), convert(global_step)
                dtype = initial.dtype_
                passed = sketch("Cast", [step], dtype, sure=False, SrcT=step.dtype_, DstT=dtype)
                return sketch("Mul", [initial, passed], dtype, scope, sure=False, T=dtype)

        return rate if runtime().graph.is_eager else rate()

    return decay


for _function, _default_name in _SMOOTH_DECAYS.items():
    models(f"compat.v1.train.{_function}")(_decay(_default_name))


@models("compat.v1.train.piecewise_constant")
def _piecewise_constant(x: Value, values: Value) -> Value:
    """In a graph it holds an assertion, whose string constant a GPU cannot hold."""

    def rate() -> Tensor:
        if not runtime().graph.is_eager:
            constant(None, "string", "PiecewiseConstant/case/Assert/Const", internal=True)
        return opaque_op(x, dtype=dtype_of(values) or "float32", certain=True)

    return rate if runtime().graph.is_eager else rate()
