"""The optimizers of `tf.contrib`, and `optimize_loss`."""

from __future__ import annotations

from placelint.interpreter.modelling import Unknown, Value, apply, call, get_attribute, is_vague
from placelint.tensorflow.api.clip import clip_by_global_norm
from placelint.tensorflow.api.control_flow.dependencies import group, with_dependencies
from placelint.tensorflow.api.summary import scalar
from placelint.tensorflow.api.train import optimizers
from placelint.tensorflow.api.train.global_step import get_global_step
from placelint.tensorflow.api.train.moving_averages import ExponentialMovingAverage
from placelint.tensorflow.api.train.optimizer import Optimizer, pairs_of
from placelint.tensorflow.api.train.slots import zeros
from placelint.tensorflow.api.train.sync_replicas import WrappingOptimizer
from placelint.tensorflow.api.variable_scope import get_variable, variable_scope
from placelint.tensorflow.runtime.emitting import convert, opaque
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.state import api, internal


@models("contrib.opt.LazyAdamOptimizer", "contrib.opt.NadamOptimizer")
class AdamVariant(optimizers.AdamOptimizer):
    """Its arithmetic differs from Adam's, but its ops have the same kernels."""


class _WeightDecay(Optimizer):
    """The decay is one more update beside each variable, with an op that every device has."""

    name_ = ""

    def __init__(self, weight_decay: Value, *arguments: Value, **keywords: Value) -> None:
        super().__init__(*arguments, **keywords)

    def default_name_(self) -> str:
        return self.name_

    def minimize(
        self, loss: Value, *arguments: Value, decay_var_list: Value = None, **keywords: Value
    ) -> Value:
        return super().minimize(loss, *arguments, **keywords)


@models("contrib.opt.AdamWOptimizer")
class AdamWOptimizer(_WeightDecay, optimizers.AdamOptimizer):
    """Adam with weight decay."""

    name_ = "AdamW"


@models("contrib.opt.MomentumWOptimizer")
class MomentumWOptimizer(_WeightDecay, optimizers.MomentumOptimizer):
    """Momentum with weight decay."""

    name_ = "MomentumW"


@models("contrib.opt.MovingAverageOptimizer")
class MovingAverageOptimizer(WrappingOptimizer):
    """Wraps an optimizer, and keeps a moving average of each variable that it trains."""

    def __init__(self, opt: Value, average_decay: Value = 0.9999, *_: Value, **__: Value) -> None:
        self._opt, self._ema = opt, ExponentialMovingAverage(average_decay)

    def apply_gradients(
        self, grads_and_vars: Value, global_step: Value = None, name: Value = None, *_: Value, **__: Value
    ) -> Value:
        pairs = pairs_of(grads_and_vars)
        applied = super().apply_gradients(pairs, global_step, name)
        averaged = self._ema.apply([variable for gradient, variable in pairs if gradient is not None])
        return group([applied, averaged], "train_with_avg")


def _clipped(pairs: Value, norm: Value) -> list[Value]:
    listed = pairs_of(pairs)
    clipped, _ = clip_by_global_norm([gradient for gradient, _ in listed], norm)
    return [(gradient, variable) for gradient, (_, variable) in zip(clipped, listed, strict=True)]


class _ClippingOptimizer(WrappingOptimizer):
    """Wraps an optimizer, and clips the gradients by their global norm first."""

    def __init__(self, optimizer: Value, clip_norm: Value) -> None:
        self._opt, self.norm_ = optimizer, clip_norm

    def apply_gradients(
        self, grads_and_vars: Value, global_step: Value = None, name: Value = None, *_: Value, **__: Value
    ) -> Value:
        return super().apply_gradients(_clipped(grads_and_vars, self.norm_), global_step, name)


@models("contrib.estimator.clip_gradients_by_norm")
def _clip_gradients_by_norm(optimizer: Value, clip_norm: Value) -> _ClippingOptimizer:
    return _ClippingOptimizer(optimizer, clip_norm)


def _optimizer_from(choice: Value, rate: Value) -> Value:
    if isinstance(choice, str) and is_vague(choice):
        return Unknown("an optimizer")
    if isinstance(choice, str):
        momentum = [0.9] if choice == "Momentum" else []
        kind = api(f"compat.v1.train.{'GradientDescent' if choice == 'SGD' else choice}Optimizer")
        return call(kind, rate, *momentum)
    if isinstance(choice, type):
        return call(choice, learning_rate=rate)
    return (
        choice
        if isinstance(choice, Optimizer | Unknown)
        else apply(choice, [] if rate is None else [rate], {})
    )


@models("contrib.layers.optimize_loss", "tf_slim.optimize_loss")
def _optimize_loss(
    loss: Value, global_step: Value, learning_rate: Value, optimizer: Value, name: Value, **options: Value
) -> Value:
    step = get_global_step() if global_step is None else global_step
    with variable_scope(name, "OptimizeLoss"):
        rate = learning_rate
        if isinstance(rate, float):
            rate = get_variable("learning_rate", shape=[], trainable=False, initializer=zeros)
        if rate is not None and options["learning_rate_decay_fn"] is not None:
            rate = call(options["learning_rate_decay_fn"], rate, step)
        chosen = _optimizer_from(optimizer, rate)
        pairs = call(
            get_attribute(chosen, "compute_gradients"),
            loss,
            options["variables"],
            colocate_gradients_with_ops=options["colocate_gradients_with_ops"],
        )
        clip = options["clip_gradients"]
        if clip is not None:
            pairs = _clipped(pairs, clip) if isinstance(clip, float | Unknown) else call(clip, pairs)
        if options["gradient_noise_scale"] is not None:  # Noise makes a sparse gradient dense.
            pairs = [(None if each is None else opaque(each), variable) for each, variable in pairs_of(pairs)]
        summaries = options["summaries"]
        if summaries is None or (isinstance(summaries, list | tuple) and "loss" in summaries):
            with internal():
                scalar("loss", loss)
        counted = step if options["increment_global_step"] else None
        applied = call(get_attribute(chosen, "apply_gradients"), pairs, global_step=counted, name="train")
        return with_dependencies([applied], convert(loss))
