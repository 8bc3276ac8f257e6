"""`keras.regularizers` and `keras.constraints`, which act on a layer's weights and have none themselves."""

from __future__ import annotations

from placelint.interpreter.modelling import Value
from placelint.libraries.keras.keras_object import StatelessObject, in_keras
from placelint.libraries.keras.layer_ops import stand_in_op
from placelint.tensorflow.runtime.tensors import Tensor


@in_keras("regularizers.Regularizer", subclasses=True)
class _Regularizer(StatelessObject):
    """Computes a penalty from a weight."""

    def __call__(self, x: Value) -> Tensor:
        return stand_in_op("Regularizer", x, certain=False)


@in_keras("constraints.Constraint", subclasses=True)
class _Constraint(StatelessObject):
    """Keras applies it after each update. The analysis does not follow that."""
