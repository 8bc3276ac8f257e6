"""The functions of `keras.ops` and `keras.backend` that layers most often apply to their weights."""

from __future__ import annotations

from placelint.interpreter.modelling import Shape, Unknown, Value, library_result
from placelint.libraries.keras.generations import KERAS_3
from placelint.libraries.keras.keras_object import in_keras
from placelint.libraries.keras.layer_ops import operands, stand_in_op
from placelint.libraries.keras.settings import is_on_another_backend
from placelint.libraries.keras.symbolic import KERAS_OPS
from placelint.libraries.keras.weights import SeedGenerator
from placelint.tensorflow.api.math_ops import cast
from placelint.tensorflow.runtime.emitting import dtype_of
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.tensors import Tensor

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
def _arithmetic(**arguments: Value) -> Tensor | Unknown:
    given = operands(list(arguments.values()))
    dtypes = {dtype_of(each) for each in given} - {None}
    dtype = dtypes.pop() if len(dtypes) == 1 else None
    if dtype is None or "float" not in dtype:
        return library_result(f"{KERAS_OPS}.arithmetic", *given)
    return stand_in_op(
        "Operation", [each for each in given if not _is_shape(each)], dtype=dtype, certain=False
    )


def _is_shape(value: Value) -> bool:
    return isinstance(value, Unknown) and isinstance(value.origin.root, Shape)


@models(*(f"keras.random.{name}" for name in _DRAWS))
def _draw(seed: Value = None, inputs: Value = None) -> Unknown:
    if isinstance(seed, SeedGenerator):
        seed.next()
    return library_result(f"{KERAS_OPS}.draw", inputs)


@models("keras.ops.cast")
def _cast(x: Value, dtype: Value) -> Value:
    return library_result(f"{KERAS_OPS}.cast", x) if is_on_another_backend(KERAS_3) else cast(x, dtype)


in_keras("backend.cast")(cast)
