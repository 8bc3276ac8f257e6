"""The functions of `keras.ops` and `keras.backend` that layers most often apply to their weights."""

from __future__ import annotations

from placelint.interpreter.modelling import Unknown, Value, sources_of
from placelint.libraries.keras.keras_object import in_keras
from placelint.libraries.keras.layer_ops import operands, stand_in_op
from placelint.libraries.keras.symbolic import KERAS_OPS
from placelint.libraries.keras.weights import SeedGenerator
from placelint.tensorflow.api.ops import cast
from placelint.tensorflow.runtime.emitting import dtype_of
from placelint.tensorflow.runtime.registry import models

# Each gives a floating result for floating arguments, and dense gradients.
_SHARED = (
    *("abs", "clip", "concatenate", "dot", "exp", "expand_dims", "log", "max", "maximum", "mean", "min"),
    *("minimum", "relu", "reshape", "sigmoid", "softmax", "sqrt", "square", "squeeze", "stack", "sum"),
    *("tanh", "tile", "transpose"),
)
_DRAWS = ("categorical", "dropout", "normal", "randint", "truncated_normal", "uniform")
_OPS = ("add", "divide", "einsum", "matmul", "multiply", "power", "subtract", "tensordot")


@models(*(f"keras.ops.{name}" for name in (*_SHARED, *_OPS)))
@in_keras(*(f"backend.{name}" for name in (*_SHARED, "batch_dot", "bias_add", "l2_normalize", "pow")))
def _arithmetic(**arguments: Value) -> Value:
    given = operands(list(arguments.values()))
    dtypes = {dtype_of(each) for each in given} - {None}
    dtype = dtypes.pop() if len(dtypes) == 1 else None
    if dtype is None or "float" not in dtype:
        return Unknown(f"{KERAS_OPS}arithmetic()", sources_of(given))
    return stand_in_op(
        "Operation", [each for each in given if not _is_shape(each)], dtype=dtype, certain=False
    )


def _is_shape(value: Value) -> bool:
    return isinstance(value, Unknown) and value.cause.startswith("a tensor's shape")


@models(*(f"keras.random.{name}" for name in _DRAWS))
def _draw(seed: Value = None, inputs: Value = None) -> Value:
    if isinstance(seed, SeedGenerator):
        seed.next()
    return Unknown(f"{KERAS_OPS}draw()", sources_of([inputs]))


models("keras.ops.cast")(cast)
in_keras("backend.cast")(cast)
