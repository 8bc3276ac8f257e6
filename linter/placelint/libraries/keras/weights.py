"""Keras's variables, and where they are made."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TypeAlias, TypeVar

from placelint.interpreter.modelling import Declined, ElementType, Model, Unknown, Value, unknown_from
from placelint.libraries.keras.generations import KERAS_3, Generation
from placelint.libraries.keras.settings import KerasSettings, is_on_another_backend
from placelint.source import HOLE
from placelint.tensorflow.api.distribute.values import VariableWrapper
from placelint.tensorflow.api.initializers import initial_value
from placelint.tensorflow.runtime.dtypes import dtype_name, dtype_object
from placelint.tensorflow.runtime.emitting import constant, dtype_of, opaque
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import replacing
from placelint.tensorflow.runtime.state import api, runtime
from placelint.tensorflow.runtime.tensors import Operand, Tensor
from placelint.tensorflow.runtime.tracing import trace_function
from placelint.tensorflow.runtime.variables import ScratchGraphs, Variable, make_variable

Weight: TypeAlias = Variable | Unknown
_Result = TypeVar("_Result")
_REPLICA_SETTINGS = {
    "aggregation": ("mean", "sum", "only_first_replica"),
    "synchronization": ("auto", "on_read", "on_write"),
}


@models("keras.Variable")
class KerasVariable(VariableWrapper):
    """Keras 3 wraps TensorFlow's variable."""

    def __init__(
        self,
        initializer: Value,
        shape: Value = None,
        dtype: Value = None,
        trainable: Value = True,
        name: Value = None,
        **options: Value,
    ) -> None:
        if is_on_another_backend(KERAS_3):
            raise Declined("the variable is not TensorFlow's")
        is_drawn = callable(initializer) or isinstance(initializer, str)
        if dtype is None and not is_drawn:
            dtype = (
                dtype_object(dtype_of(initializer))
                if isinstance(initializer, Operand)
                else Unknown(ElementType())
            )
        name = "variable" if name is None else name
        made = _make_variable(name, shape, dtype, initializer if is_drawn else "zeros", trainable)
        if not isinstance(made, Variable):
            raise Declined("a variable creator returned something else than a variable")
        share_among_replicas(made, options.get("aggregation"), options.get("synchronization"))
        self.wrap_(made, name)

    def wrap_(self, variable: Variable, name: Value) -> KerasVariable:
        self.variable_, self.name_ = variable, name
        self.dtype_, self.trainable = variable.dtype_, variable.trainable
        vars(self)["strategy_"] = getattr(variable, "strategy_", None)
        return self

    @property
    def inner_(self) -> Variable:
        return self.variable_

    @property
    def value(self) -> Variable:  # type: ignore[override]
        return self.variable_

    _value = value

    @property
    def name(self) -> str:
        return self.name_ if isinstance(self.name_, str) else HOLE

    @property
    def path(self) -> str:
        return self.variable_.name.removesuffix(":0")

    @property
    def dtype(self) -> str | Unknown:
        return self.dtype_ or Unknown(ElementType())


def share_among_replicas(weight: Weight, aggregation: Value, synchronization: Value) -> None:
    """Says how replicas combine their updates. Keras 3 names the settings, and Keras 2 takes the enums."""
    variable = weight.variable_ if isinstance(weight, KerasVariable) else weight
    if not isinstance(variable, Variable) or aggregation is None or isinstance(synchronization, Unknown):
        return
    for option, given in (("aggregation", aggregation), ("synchronization", synchronization)):
        if isinstance(given, str) and given in _REPLICA_SETTINGS[option]:
            vars(variable)[option] = api(f"Variable{option.title()}.{given.upper()}")
        elif given is not None:
            vars(variable)[option] = given


class Constraints(dict[Variable, Value]):
    """The constraints that the user wrote, by weight. An optimizer applies them after each update."""


def _starting_value(initializer: Value, shape: Value, dtype: Value) -> Value:
    name = dtype_name(dtype)
    if isinstance(initializer, Unknown):
        return opaque(dtype=name)
    if isinstance(initializer, str):
        is_constant = initializer.lower().startswith(("zero", "one", "constant"))
        return constant(None, name, initializer.lower()) if is_constant else initial_value(None, shape, dtype)
    value = initial_value(initializer, shape, dtype)
    return value if isinstance(value, Operand) else opaque(dtype=name)


def make_weight(
    generation: Generation, name: Value, shape: Value, dtype: Value, initializer: Value, trainable: Value
) -> Weight:
    if is_on_another_backend(generation):
        return Unknown("a variable of another backend")
    if generation.wraps_variables and name is None:
        name = "variable"
    made = _make_variable(name, shape, dtype, initializer, trainable)
    if not isinstance(made, Variable):
        return unknown_from("a variable", made)
    return object.__new__(KerasVariable).wrap_(made, name) if generation.wraps_variables else made


def _make_variable(name: Value, shape: Value, dtype: Value, initializer: Value, trainable: Value) -> Value:
    """The result is whatever the user's variable creators return."""
    settings = runtime().state(KerasSettings)
    dtype = dtype_object(dtype_name(settings.floatx if dtype is None else dtype))
    switches = runtime().switches
    # Keras's initializers really use stateless ops, which do not make TensorFlow read its determinism switch.
    with replacing(switches, determinism=switches.determinism), ExitStack() as scopes:
        if settings.deferral is not None:
            settings.deferral(scopes)
        return make_variable(
            initial_value=lambda: _starting_value(initializer, shape, dtype),
            name=name,
            dtype=dtype,
            trainable=trainable,
            use_resource=True,
        )


@contextmanager
def _deferring() -> Iterator[None]:
    """Weights that are asked for inside are made under the scopes that are open now."""
    state = runtime()
    graph, outermost, creators = state.graph, state.outermost, state.variable_creators
    stacks = [(each, each.devices) for each in (graph, outermost)]

    def return_here(scopes: ExitStack) -> None:
        prefix = state.graph.name_prefix
        scopes.enter_context(state.building(graph))
        scopes.enter_context(replacing(graph, name_prefix=prefix))
        scopes.enter_context(replacing(state, variable_creators=creators))
        for each, devices in stacks:
            scopes.enter_context(replacing(each, devices=devices))

    settings = state.state(KerasSettings)
    with replacing(settings, deferral=settings.deferral or return_here):
        yield


def trace_and_discard(body: Callable[[], _Result], *, defers_weights: bool) -> _Result:
    """Runs code in a graph that is thrown away.

    Keras 3 makes the weights that such a run asks for once it is over, so the scopes inside miss them.
    """
    state = runtime()
    results: list[_Result] = []
    prefix = state.graph.name_prefix

    def traced(_parameters: object) -> None:
        state.graph.name_prefix = prefix
        if state.graph.outer is state.eager:
            state.state(ScratchGraphs).add(state.graph)
        results.append(body())

    with ExitStack() as scopes:
        if defers_weights:
            scopes.enter_context(_deferring())
        trace_function("scratch", traced, autograph=True)
    return results[0]


@models("keras.random.SeedGenerator")
class SeedGenerator(Model):
    """Keras 3's random state: a variable that each draw updates."""

    def __init__(self, /, *_arguments: Value, **_keywords: Value) -> None:
        self.state = make_weight(KERAS_3, "seed_generator_state", (2,), "int64", "zeros", False)

    def next(self, ordered: Value = True) -> Tensor:
        if isinstance(self.state, Variable):
            self.state.assign(opaque(dtype="int64"))
        return opaque(dtype="int64")
