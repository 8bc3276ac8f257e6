"""Initializers, which matter because their ops must run on the variable's device."""

from __future__ import annotations

from placelint.interpreter.modelling import Model, UserFunction, Value, call, is_user_class
from placelint.tensorflow.runtime.dtypes import dtype_name, dtype_object
from placelint.tensorflow.runtime.emitting import constant, emit, emit_tensor, opaque
from placelint.tensorflow.runtime.registry import models

# By a word in the class's name; the rest draw uniformly.
_OPS = {
    "Truncated": "TruncatedNormal",
    "Normal": "RandomStandardNormal",
    "Orthogonal": "RandomStandardNormal",
}
_CONSTANTS = ("Zeros", "Ones", "Constant", "Identity")


@models(
    "python.ops.init_ops.Initializer",
    "python.ops.init_ops_v2.Initializer",
    "keras.initializers.Initializer",
    "tf_keras.initializers.Initializer",
    subclasses=True,
)
class Initializer(Model):
    """Any of the built-in initializers. The class's name says which op draws the values."""

    def __init__(self, /, *_arguments: Value, **keywords: Value) -> None:
        self.dtype = keywords.get("dtype", dtype_object("float32"))

    def __call__(self, shape: Value, dtype: Value = None, *_: Value, **__: Value) -> Value:
        kind, name = type(self).__name__, dtype_name(self.dtype if dtype is None else dtype)
        if kind.startswith(_CONSTANTS):
            return constant(None, name, kind.lower())
        op = next((op for word, op in _OPS.items() if word in kind), "RandomUniform")
        if name is not None and "float" not in name:
            return opaque(dtype=name)
        drawn = emit(op, [0], dtype=dtype_object(name))
        return emit("Qr", drawn)[0] if kind.startswith("Orthogonal") else drawn


def initial_value(initializer: Value, shape: Value, dtype: Value) -> Value:
    """What `get_variable` gets from an initializer, or from its default if that is None."""
    name = dtype_name(dtype)
    if initializer is None:
        is_random = name is not None and "float" in name
        return emit_tensor("RandomUniform", [0], dtype=dtype) if is_random else constant(None, name, "zeros")
    if isinstance(initializer, type):
        initializer = call(initializer)
    function = initializer if isinstance(initializer, UserFunction) else None
    if function is not None and (shape is None or not function.parameters):
        return call(function)
    takes_all = function is not None or is_user_class(type(initializer))
    names = [parameter[0] for parameter in getattr(function or type(initializer).__call__, "parameters", ())]
    extras = {"partition_info": None} if takes_all and "partition_info" in names else {}
    return call(initializer, shape, dtype=dtype, **extras)
