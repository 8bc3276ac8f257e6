"""`keras.activations`: each function makes ops of unknown kernels, and no variable."""

from __future__ import annotations

from placelint.interpreter.modelling import Value
from placelint.libraries.keras.keras_object import in_keras
from placelint.libraries.keras.layer_ops import activated, stand_in_op
from placelint.tensorflow.runtime.emitting import convert
from placelint.tensorflow.runtime.tensors import Tensor

_FUNCTIONS = ("elu", "gelu", "relu", "selu", "sigmoid", "softmax", "softplus", "swish", "tanh")


@in_keras(*(f"activations.{name}" for name in _FUNCTIONS))
def _activation(x: Value = None) -> Tensor:
    return stand_in_op("Activation", x, certain=False)


@in_keras("activations.get")
def _get_activation(identifier: Value = None) -> Value:
    if identifier is None or isinstance(identifier, str):
        return lambda x=None, *_, **__: activated(identifier, convert(x))
    return identifier
