"""The layers whose calls do more than their records say. Their weights come from the records."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from placelint.interpreter.modelling import (
    Unknown,
    Value,
    apply,
    call,
    collect,
    get_attribute,
    more,
)
from placelint.libraries.keras.generations import Generation
from placelint.libraries.keras.keras_object import as_keywords, in_each_keras, in_keras
from placelint.libraries.keras.layer import CallContext, Layer
from placelint.libraries.keras.layer_ops import activated, linear, stand_in_op, update_average, usual_op
from placelint.libraries.keras.weights import Weight
from placelint.tensorflow.api.array_ops import gather
from placelint.tensorflow.api.distribute.misuse import synchronise
from placelint.tensorflow.runtime.emitting import dtype_of, opaque
from placelint.tensorflow.runtime.scopes import named
from placelint.tensorflow.runtime.state import api, runtime
from placelint.tensorflow.runtime.tensors import Tensor
from placelint.tensorflow.runtime.variables import Variable

_RANKS = ("1D", "2D", "3D")
_MERGES = ("Add", "Average", "Concatenate", "Dot", "Maximum", "Minimum", "Multiply", "Subtract")
_USUAL_OPS = {"MaxPooling2D": "MaxPool", "AveragePooling2D": "AvgPool", "ReLU": "Relu", "Softmax": "Softmax"}


_Class = TypeVar("_Class")


def layer_models(*names: str) -> Callable[[_Class], _Class]:
    return in_keras(*(f"layers.{name}" for name in names), subclasses=True)


def is_training() -> Value:
    """True, False, or a value that only run time settles."""
    training = runtime().state(CallContext).training
    return bool(training) if training is None or isinstance(training, int) else training


class ModelledLayer(Layer):
    """A layer whose weights are all modelled."""

    def set_up_(self) -> None:
        pass

    def own_(self, name: str) -> Value:
        """The weight in that attribute, where the user's subclass may have put anything, or nothing."""
        return vars(self).get(name, Unknown("a variable"))


@layer_models(*_USUAL_OPS)
class Weightless(ModelledLayer):
    """A layer that only computes, usually with one op."""

    def call(self, inputs: Value = None, *_: Value, **__: Value) -> Tensor:
        if self.kind_ in _USUAL_OPS and isinstance(inputs, Tensor) and inputs.dtype_ == "float32":
            return usual_op(_USUAL_OPS[self.kind_], [inputs], inputs.dtype_)
        return stand_in_op(self.kind_, inputs, certain=False)


def _merge_function(kind: str, generation: Callable[[], Generation]) -> Callable[..., Value]:
    """`add(inputs)` is `Add()(inputs)`, and so on."""
    return lambda inputs: api(f"{generation().package}.layers.{kind}")()(inputs)


for _kind in _MERGES:
    in_each_keras(f"layers.{_kind.lower()}", partial(_merge_function, _kind))


@layer_models("Activation")
class _Activation(ModelledLayer):
    """Applies the function that it is given, or that a string names."""

    def call(self, inputs: Value = None, *_: Value, **__: Value) -> Value:
        return activated(self.option_("activation"), inputs if isinstance(inputs, Tensor) else opaque(inputs))


@layer_models("Lambda")
class _Lambda(ModelledLayer):
    """Calls the user's function."""

    def call(self, inputs: Value = None, *_: Value, **__: Value) -> Value:
        arguments = self.option_("arguments")
        return apply(self.option_("function"), [inputs], as_keywords(arguments))


@layer_models("Dropout", "AlphaDropout", "GaussianDropout", "GaussianNoise")
@layer_models("RandomBrightness", "RandomContrast", "RandomFlip")
class Dropout(ModelledLayer):
    """In Keras 3 the constructor makes a variable for the seed, and training updates it."""

    def call(self, inputs: Value = None, *_: Value, **__: Value) -> Tensor:
        if self.seed_generator is not None and is_training() is True:
            self.seed_generator.next()
        return stand_in_op(self.kind_, inputs, certain=False)


@layer_models(
    *("Dense", "EinsumDense"),
    *(f"Conv{rank}{suffix}" for rank in _RANKS for suffix in ("", "Transpose")),
    *(f"{kind}Conv{rank}" for kind in ("Separable", "Depthwise") for rank in _RANKS[:2]),
)
class KernelLayer(ModelledLayer):
    """A dense or convolutional layer: a product with a kernel, then a bias and an activation."""

    is_lazy_ = True
    bias: Weight | None = None

    def call(self, inputs: Value = None, *_: Value, **__: Value) -> Value:
        kernels = [self.own_(each.attribute) for each in self.facts_.weights() if "kernel" in each.path]
        outputs = linear(self.kind_, inputs, kernels, self.bias, self.result_dtype_)
        return activated(self.option_("activation"), outputs)


@layer_models("Normalization")
class _Normalization(ModelledLayer):
    """It keeps its statistics in variables, but a call uses copies of them."""

    def make_weights_(self) -> None:
        if self.option_("mean") is None:
            super().make_weights_()

    def adapt(self, data: Value, *_: Value, **__: Value) -> None:
        self.build_once_([], {})

    def call(self, inputs: Value = None, *_: Value, **__: Value) -> Tensor:
        return stand_in_op(self.kind_, inputs, dtype=self.result_dtype_)


@layer_models("Embedding")
class _Embedding(ModelledLayer):
    """Looks up rows of a table."""

    is_lazy_ = True

    def make_weights_(self) -> None:
        if not self.generation_.eager_embedding_is_on_cpu or not runtime().graph.is_eager:
            super().make_weights_()
            return
        with api("compat.v1.device")("/cpu:0") if api("python.eager.context.num_gpus")() else named(None):
            super().make_weights_()

    def set_up_(self) -> None:
        if self.generation_.embedding_weights_build_at_once and self.options_.get("weights") is not None:
            self.build()

    def call(self, inputs: Value = None, *_: Value, **__: Value) -> Value:
        table = self.own_("embeddings")
        ids = inputs if dtype_of(inputs) in ("int32", "int64") else opaque(inputs, dtype="int32")
        if self.generation_.embedding_reads_whole_table:
            return gather(table.as_tensor_(), ids) if isinstance(table, Variable) else opaque(inputs)
        return api("nn.embedding_lookup")(table, ids)


@layer_models("LayerNormalization", "GroupNormalization")
class ScaleAndShift(ModelledLayer):
    """A normalization with a learned scale, `gamma`, and offset, `beta`."""

    is_lazy_ = True
    gamma: Weight | None = None
    beta: Weight | None = None

    def call(self, inputs: Value = None, *_: Value, **__: Value) -> Tensor:
        return stand_in_op(self.kind_, inputs, self.gamma, self.beta, dtype=self.result_dtype_)


@layer_models("BatchNormalization", "experimental.SyncBatchNormalization")
class BatchNormalization(ScaleAndShift):
    """It also keeps moving averages, which training updates."""

    def call(self, inputs: Value = None, *arguments: Value, **_: Value) -> Value:
        training = arguments[0] if arguments else is_training()
        averages = [self.own_("moving_mean"), self.own_("moving_variance")]
        outputs = super().call(inputs)
        if training is None or training is False or self.is_frozen_():
            self.use_(averages)
        elif isinstance(training, Unknown):
            self.use_(averages)
            self.updated_([more()])
        else:
            if self.option_("synchronized") is True or self.kind_ == "SyncBatchNormalization":
                synchronise("a synchronised batch normalization")
            self.updated_(
                [update_average(each, outputs, may_be_in_branch=training is not True) for each in averages]
            )
        return outputs

    def is_frozen_(self) -> bool:
        return self.trainable is not True


@layer_models("MultiHeadAttention")
class _MultiHeadAttention(ModelledLayer):
    """Attention, with a kernel and a bias for each of its four projections."""

    is_lazy_ = True

    def call(self, inputs: Value = None, *arguments: Value, **keywords: Value) -> Value:
        given = [inputs, *arguments, *(keywords.get(name) for name in ("query", "value", "key"))]
        outputs = stand_in_op(self.kind_, given, self.made_, dtype=self.result_dtype_)
        return (outputs, opaque(outputs)) if keywords.get("return_attention_scores") else outputs


@layer_models("Pipeline")
class _Pipeline(ModelledLayer):
    """Calls its layers in turn."""

    def set_up_(self) -> None:
        self.layers = collect(self.option_("layers"))

    def call(self, inputs: Value = None, *_: Value, **__: Value) -> Value:
        for layer in self.layers:
            inputs = call(layer, inputs)
        return inputs


@layer_models("TimeDistributed")
class _TimeDistributed(ModelledLayer):
    """Calls the layer that it wraps."""

    def set_up_(self) -> None:
        self.layer = self.option_("layer")

    def call(self, inputs: Value = None, *_: Value, **__: Value) -> Value:
        return call(get_attribute(self, "layer"), inputs)
