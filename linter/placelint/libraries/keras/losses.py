"""Losses, regularizers and activation functions, none of which has variables."""

from __future__ import annotations

from placelint.interpreter.modelling import Value, call
from placelint.libraries.keras.keras_object import KerasObject, in_keras
from placelint.libraries.keras.layer_ops import activated, stand_in_op
from placelint.tensorflow.runtime.emitting import convert, dtype_of

_LOSS_FUNCTIONS = (
    *("binary_crossentropy", "categorical_crossentropy", "sparse_categorical_crossentropy", "hinge", "huber"),
    *("mean_absolute_error", "mean_squared_error", "MAE", "MSE", "KLD", "cosine_similarity"),
)
_ACTIVATION_FUNCTIONS = (
    "elu",
    "gelu",
    "relu",
    "selu",
    "sigmoid",
    "softmax",
    "softplus",
    "swish",
    "tanh",
)


def some_loss(y_true: Value, y_pred: Value) -> Value:
    return stand_in_op("Loss", y_pred, y_true, dtype=dtype_of(y_pred), certain=False)


in_keras(*(f"losses.{name}" for name in _LOSS_FUNCTIONS))(some_loss)


@in_keras(*(f"activations.{name}" for name in _ACTIVATION_FUNCTIONS))
def _activation(x: Value) -> Value:
    return stand_in_op("Activation", x, certain=False)


@in_keras("activations.get")
def _get_activation(identifier: Value) -> Value:
    if identifier is None or isinstance(identifier, str):
        return lambda x, *_, **__: activated(identifier, convert(x))
    return identifier


class StatelessObject(KerasObject):
    def __init__(self, /, *arguments: Value, **keywords: Value) -> None:
        self.configure_(arguments, keywords)


@in_keras("losses.Loss", subclasses=True)
class Loss(StatelessObject):
    def call(self, y_true: Value, y_pred: Value) -> Value:
        return some_loss(y_true, y_pred)

    def __call__(self, y_true: Value, y_pred: Value, sample_weight: Value = None) -> Value:
        losses = call(self.call, y_true, y_pred)
        return stand_in_op("Loss", losses, certain=False) if self.overrides_("call") else losses


@in_keras("regularizers.Regularizer", subclasses=True)
class _Regularizer(StatelessObject):
    def __call__(self, x: Value) -> Value:
        return stand_in_op("Regularizer", x, certain=False)


@in_keras("optimizers.schedules.LearningRateSchedule", subclasses=True)
class Schedule(StatelessObject):
    def __call__(self, step: Value) -> Value:
        return stand_in_op("Schedule", step, dtype="float32", certain=False)


@in_keras("callbacks.Callback", "constraints.Constraint", subclasses=True)
class _Inert(StatelessObject):
    pass
