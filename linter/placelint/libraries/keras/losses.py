"""`keras.losses`: each makes ops of unknown kernels, and no variable."""

from __future__ import annotations

from placelint.interpreter.modelling import ANY_KEYWORDS, Value, call
from placelint.libraries.keras.distribution import check_loss_reduction
from placelint.libraries.keras.keras_object import StatelessObject, in_keras
from placelint.libraries.keras.layer_ops import stand_in_op
from placelint.libraries.keras.recorded_ops import through_recorded_ops
from placelint.tensorflow.runtime.emitting import dtype_of
from placelint.tensorflow.runtime.tensors import Tensor

_LOSS_FUNCTIONS = (
    *("binary_crossentropy", "categorical_crossentropy", "sparse_categorical_crossentropy", "hinge", "huber"),
    *("mean_absolute_error", "mean_squared_error", "MAE", "MSE", "KLD", "cosine_similarity"),
)


def some_loss(y_true: Value, y_pred: Value) -> Tensor:
    return stand_in_op("Loss", y_pred, y_true, dtype=dtype_of(y_pred), certain=False)


in_keras(*(f"losses.{name}" for name in _LOSS_FUNCTIONS))(some_loss)


@in_keras("losses.Loss", subclasses=True)
class Loss(StatelessObject):
    """A loss object, which reduces what its `call` gives for each example."""

    _allow_sum_over_batch_size: Value = False  # Keras sets it on the losses that it calls itself.

    def _escape_(self) -> None:
        self._allow_sum_over_batch_size = True

    def call(self, y_true: Value, y_pred: Value) -> Tensor:
        if self.facts_.is_own:
            y_pred = through_recorded_ops(self.kind_, self.facts_, y_pred, False, dtype_of(y_pred))
        return some_loss(y_true, y_pred)

    def __call__(self, y_true: Value, y_pred: Value, sample_weight: Value = None) -> Value:
        is_checked = self.generation_.losses_refuse_batch_mean and self._allow_sum_over_batch_size is False
        if is_checked and ANY_KEYWORDS not in self.options_:
            check_loss_reduction(type(self).__name__, getattr(self, "reduction", None))
        losses = call(self.call, y_true, y_pred)
        return stand_in_op("Loss", losses, certain=False) if self.overrides_("call") else losses
