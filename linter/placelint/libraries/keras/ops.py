"""The functions of `keras.ops` and `keras.backend` that any device runs, and that XLA compiles."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from placelint.interpreter.modelling import Declined, Shape, Unknown, Value, call, library_result
from placelint.libraries.keras.generations import KERAS_3
from placelint.libraries.keras.keras_object import in_keras
from placelint.libraries.keras.layer_ops import operands, stand_in_op
from placelint.libraries.keras.settings import is_on_another_backend, uses_tensorflow
from placelint.libraries.keras.symbolic import KERAS_OPS, is_symbolic
from placelint.libraries.keras.weights import SeedGenerator
from placelint.tensorflow.api.math_ops import cast
from placelint.tensorflow.runtime.emitting import dtype_of
from placelint.tensorflow.runtime.nest import map_leaves
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.state import api, internal, runtime
from placelint.tensorflow.runtime.tensors import Operand, Tensor
from placelint.tensorflow.runtime.variables import Variable

# Each gives a floating result for floating arguments, and dense gradients.
_SHARED = (
    *("abs", "clip", "concatenate", "dot", "exp", "expand_dims", "log", "max", "maximum", "mean", "min"),
    *("minimum", "relu", "reshape", "sigmoid", "softmax", "sqrt", "square", "squeeze", "stack", "sum"),
    *("tanh", "tile", "transpose"),
)
_BACKEND = (
    *("batch_dot", "batch_flatten", "bias_add", "binary_crossentropy", "categorical_crossentropy", "cos"),
    *("flatten", "l2_normalize", "permute_dimensions", "pow", "repeat_elements", "round", "sign", "sin"),
    *("softplus", "std", "var"),
)
_DRAWS = ("categorical", "dropout", "normal", "randint", "truncated_normal", "uniform")
_OPS = (
    *("absolute", "add", "amax", "amin", "arctan", "arctan2", "average_pool", "binary_crossentropy"),
    *("broadcast_to", "categorical_crossentropy", "ceil", "cos", "cosh", "cumprod", "cumsum", "divide"),
    *("divide_no_nan", "einsum", "elu", "erf", "expm1", "flip", "floor", "gelu", "leaky_relu", "log10"),
    *("log1p", "log2", "log_sigmoid", "log_softmax", "logsumexp", "matmul", "max_pool", "moveaxis"),
    *("multiply", "negative", "normalize", "outer", "pad", "power", "prod", "ravel", "reciprocal", "relu6"),
    *("roll", "round", "rsqrt", "selu", "sign", "silu", "sin", "sinh", "softplus", "softsign", "std"),
    *("subtract", "swapaxes", "tan", "tensordot", "tril", "triu", "var"),
)
# The dtype of the result, or the kind of gradient, is not simply that of the arguments.
_OTHERS = (
    *("all", "any", "arange", "argmax", "argmin", "array", "convert_to_tensor", "equal", "eye", "full"),
    *("full_like", "greater", "greater_equal", "isfinite", "isinf", "isnan", "less", "less_equal"),
    *("linspace", "logical_and", "logical_not", "logical_or", "not_equal", "one_hot", "ones", "ones_like"),
    *("split", "take", "take_along_axis", "where", "zeros", "zeros_like"),
)


@models(*(f"keras.ops.{name}" for name in (*_SHARED, *_OPS)))
@in_keras(*(f"backend.{name}" for name in (*_SHARED, *_BACKEND)))
def _arithmetic(**arguments: Value) -> Tensor | Unknown:
    given = _begin(arguments)
    dtypes = {dtype_of(each) for each in given} - {None}
    dtype = dtypes.pop() if len(dtypes) == 1 else None
    if dtype is None or "float" not in dtype:
        return _unknown_result(given)
    return stand_in_op(
        "Operation", [each for each in given if not _is_shape(each)], dtype=dtype, certain=False
    )


@models(*(f"keras.ops.{name}" for name in _OTHERS))
def _other(**arguments: Value) -> Unknown:
    return _unknown_result(_begin(arguments))


@models("keras.ops.shape")
def _shape(x: Value) -> Unknown:
    _unknown_result(operands(x))  # Keras reads a variable even for its shape.
    return Unknown(Shape())


@in_keras("backend.print_tensor")
def _print_tensor(x: Value) -> Value:
    if is_symbolic(x) or not runtime().outermost.is_eager:
        raise Declined("Keras prints in a graph of its own")
    call(api("print"), x)
    return x


@in_keras("backend.stop_gradient")
def _stop_gradients(variables: Value) -> Value:
    return map_leaves(api("stop_gradient"), variables)


@models("keras.ops.stop_gradient")
def _stop_gradient(variable: Value) -> Value:
    if is_on_another_backend(KERAS_3):
        return library_result(f"{KERAS_OPS}.stop_gradient", variable)
    return call(api("stop_gradient"), variable)


def _begin(arguments: Mapping[str, Value]) -> list[Operand | Unknown]:
    """The operands. With none, nothing is symbolic, so eager code runs an op and starts the runtime."""
    given, state = operands(list(arguments.values())), runtime()
    if not given and state.graph.is_eager and uses_tensorflow(KERAS_3) is True:
        state.startup.start()
        stand_in_op("Operation", certain=False)
    return given


def _unknown_result(given: Sequence[Operand | Unknown]) -> Unknown:
    with internal():
        read = [each.as_tensor_() if isinstance(each, Variable) else each for each in given]
    return library_result(f"{KERAS_OPS}.arithmetic", *read)


def _is_shape(value: Value) -> bool:
    return isinstance(value, Unknown) and isinstance(value.origin.root, Shape)


@models(*(f"keras.random.{name}" for name in _DRAWS))
def _draw(seed: Value = None, inputs: Value = None) -> Unknown:
    if isinstance(seed, SeedGenerator):
        seed.next()
    return library_result(f"{KERAS_OPS}.draw", *_begin({"inputs": inputs}))


@models("keras.ops.cast")
def _cast(x: Value, dtype: Value) -> Value:
    return library_result(f"{KERAS_OPS}.cast", x) if is_on_another_backend(KERAS_3) else cast(x, dtype)


in_keras("backend.cast")(cast)
