"""`keras.optimizers.schedules`."""

from __future__ import annotations

from placelint.interpreter.modelling import Value
from placelint.libraries.keras.keras_object import StatelessObject, in_keras
from placelint.libraries.keras.layer_ops import stand_in_op
from placelint.tensorflow.runtime.tensors import Tensor


@in_keras("optimizers.schedules.LearningRateSchedule", subclasses=True)
class LearningRateSchedule(StatelessObject):
    """Computes the learning rate from the optimizer's count of steps, so the rate needs no variable."""

    def __call__(self, step: Value) -> Tensor:
        return stand_in_op("Schedule", step, dtype="float32", certain=False)
