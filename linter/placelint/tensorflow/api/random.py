"""`tf.random.Generator`, which keeps its state in a variable."""

from __future__ import annotations

from contextlib import nullcontext

from placelint.interpreter.modelling import Model, Unknown, Value, call, more
from placelint.tensorflow.api.distribute.contexts import context, may_be_in_unseen_strategy
from placelint.tensorflow.runtime.dtypes import dtype_name, dtype_object
from placelint.tensorflow.runtime.emitting import constant, opaque, opaque_op
from placelint.tensorflow.runtime.partial_ops import sketch
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import init_scope, named
from placelint.tensorflow.runtime.state import internal, runtime
from placelint.tensorflow.runtime.tensors import Tensor
from placelint.tensorflow.runtime.variables import ResourceVariable, Variable, make_variable, update

_MOST_SPLITS = 64
_SOME_STATE = (0, 0, 0)


def _new_state() -> Value:
    is_named = runtime().behaviour.generator_names_its_state
    with named("random_generator") if is_named else nullcontext():
        return make_variable(
            initial_value=lambda: constant(None, "int64", "initial_value"),
            name="StateVar" if is_named else None,
            dtype=dtype_object("int64"),
            trainable=False,
            use_resource=True,
        )


@models("random.Generator", "random.experimental.Generator")
class RandomGenerator(Model):
    """A source of random numbers. Each draw updates the state variable, on that variable's device."""

    state: Value = None
    is_distributed_ = True  # A strategy chooses where the state is advanced.

    def __init__(self, copy_from: Value = None, state: Value = None, alg: Value = None) -> None:
        is_adopted = (
            isinstance(state, Variable | Unknown) and runtime().behaviour.generator_adopts_state_variable
        )
        self.state = state if is_adopted else _new_state()
        self.is_distributed_ = context() is not None or may_be_in_unseen_strategy()

    @classmethod
    def from_state(cls, state: Value, alg: Value = None) -> Value:
        return call(cls, state=state, alg=alg)

    @classmethod
    def from_seed(cls, *_: Value, **__: Value) -> Value:
        return call(cls, state=_SOME_STATE, alg=Unknown("an algorithm"))

    from_non_deterministic_state = from_key_counter = from_seed

    def _escape_(self) -> None:
        if isinstance(self.state, Variable):
            self.state._escape_()

    def reset(self, *_: Value, **__: Value) -> None:
        update(self.state, "Assign", "AssignVariableOp", opaque(dtype="int64"))

    reset_from_seed = reset_from_key_counter = reset

    def advance_(self, op: str, result: str | None, *, sure: bool = True, **attrs: Value) -> Tensor:
        if self.is_distributed_ or type(self.state) is not ResourceVariable:
            return opaque_op(dtype=result)
        with internal():
            return sketch(op, [self.state.handle_], result, sure=sure, **attrs)

    def skip(self, delta: Value) -> Tensor:
        reads = runtime().behaviour.generator_uses_stateless_ops
        return self.advance_("RngReadAndSkip" if reads else "RngSkip", "int64")

    def draw_(self, ops: tuple[str, str], dtype: Value, *parameters: Value) -> Tensor:
        """`ops` are the stateful op, which takes the state, and the stateless one, which takes a key."""
        kind = dtype_name(dtype)
        if not runtime().behaviour.generator_uses_stateless_ops:
            drawn = self.advance_(ops[0], kind, sure=False, dtype=kind)
        else:
            drawn = sketch(ops[1], [self.skip(None)], kind, sure=False, dtype=kind)
        is_plain = all(isinstance(each, int | float | None) for each in parameters)
        return drawn if is_plain else opaque(drawn, *parameters, dtype=kind)

    def normal(
        self, shape: Value, mean: Value = 0, stddev: Value = 1, dtype: Value = "float32", name: Value = None
    ) -> Tensor:
        with named(name, "stateful_normal"):
            return self.draw_(("StatefulStandardNormalV2", "StatelessRandomNormalV2"), dtype, mean, stddev)

    def truncated_normal(
        self, shape: Value, mean: Value = 0, stddev: Value = 1, dtype: Value = "float32", name: Value = None
    ) -> Tensor:
        with named(name, "truncated_normal"):
            return self.draw_(("StatefulTruncatedNormal", "StatelessTruncatedNormalV2"), dtype, mean, stddev)

    def uniform(
        self,
        shape: Value,
        minval: Value = 0,
        maxval: Value = None,
        dtype: Value = "float32",
        name: Value = None,
    ) -> Tensor:
        kind = "Int" if "int" in (dtype_name(dtype) or "") else ""
        with named(name, "stateful_uniform"):
            ops = (f"StatefulUniform{kind}", f"StatelessRandomUniform{kind}V2")
            return self.draw_(ops, dtype, minval, maxval)

    def uniform_full_int(self, shape: Value, dtype: Value = "uint64", name: Value = None) -> Tensor:
        with named(name, "stateful_uniform_full_int"):
            return self.draw_(("StatefulUniformFullInt", "StatelessRandomUniformFullIntV2"), dtype)

    def binomial(
        self, shape: Value, counts: Value, probs: Value, dtype: Value = "int32", name: Value = None
    ) -> Tensor:
        with named(name, "binomial"):
            return self.advance_("StatefulRandomBinomial", dtype_name(dtype))

    def make_seeds(self, count: Value = 1) -> Tensor:
        return self.uniform_full_int([count], "int64")

    def split(self, count: Value = 1) -> list[Value]:
        self.make_seeds(count)
        if type(count) is int and count <= _MOST_SPLITS:
            return [RandomGenerator(state=_SOME_STATE) for _ in range(count)]
        return [RandomGenerator(state=_SOME_STATE), more()]


class _Global:
    """Holds this run's global generator, which is made when it is first asked for."""

    generator: Value = None


@models("random.get_global_generator", "random.experimental.get_global_generator")
def _get_global_generator() -> Value:
    held = runtime().state(_Global)
    if held.generator is None:
        with init_scope() if runtime().behaviour.global_generator_in_init_scope else nullcontext():
            held.generator = RandomGenerator(state=_SOME_STATE)
    return held.generator


@models("random.set_global_generator", "random.experimental.set_global_generator")
def _set_global_generator(generator: Value) -> None:
    runtime().state(_Global).generator = generator
