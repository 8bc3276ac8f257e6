"""The layers that Keras supplies, by the weights that each makes."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from placelint.interpreter.modelling import (
    ANY_KEYWORDS,
    Shape,
    Unknown,
    Value,
    apply,
    call,
    get_attribute,
    more,
)
from placelint.libraries.keras.generations import Generation
from placelint.libraries.keras.keras_object import in_each_keras, in_keras
from placelint.libraries.keras.layer import CallContext, Layer
from placelint.libraries.keras.layer_ops import activated, linear, stand_in_op, update_average, usual_op
from placelint.libraries.keras.weights import SeedGenerator, Weight
from placelint.tensorflow.api.array_ops import gather
from placelint.tensorflow.runtime.dtypes import dtype_name
from placelint.tensorflow.runtime.emitting import dtype_of, opaque
from placelint.tensorflow.runtime.scopes import named
from placelint.tensorflow.runtime.state import api, runtime
from placelint.tensorflow.runtime.tensors import Tensor
from placelint.tensorflow.runtime.variables import Variable

_RANKS = ("1D", "2D", "3D")
_MERGES = ("Add", "Average", "Concatenate", "Dot", "Maximum", "Minimum", "Multiply", "Subtract")
_SHAPERS = (
    *("AveragePooling", "MaxPooling", "GlobalAveragePooling", "GlobalMaxPooling"),
    *("Cropping", "UpSampling", "ZeroPadding"),
)
_WEIGHTLESS = (
    *_MERGES,
    *(f"{kind}{rank}" for kind in _SHAPERS for rank in _RANKS),
    *("ELU", "Flatten", "Identity", "LeakyReLU", "Masking", "Permute", "ReLU", "RepeatVector", "Rescaling"),
    *("Reshape", "Softmax", "UnitNormalization"),
)
_NOT_FOR_XLA = (
    *("HashedCrossing", "Hashing", "IntegerLookup", "StringLookup", "TextVectorization", "RandomCrop"),
    *("RandomPerspective", "RandomRotation", "RandomShear", "RandomTranslation", "RandomZoom"),
)
_USUAL_OPS = {"MaxPooling2D": "MaxPool", "AveragePooling2D": "AvgPool", "ReLU": "Relu", "Softmax": "Softmax"}


_Class = TypeVar("_Class")


def layer_models(*names: str) -> Callable[[_Class], _Class]:
    return in_keras(*(f"layers.{name}" for name in names), subclasses=True)


def is_training() -> Value:
    """True, False, or a value that only run time settles."""
    training = runtime().state(CallContext).training
    return bool(training) if training is None or isinstance(training, int) else training


def as_keywords(given: Value) -> dict[str, Value]:
    """The keywords that `**given` passes."""
    pairs = dict.items(given) if isinstance(given, dict) else ()
    return {key if isinstance(key, str) else ANY_KEYWORDS: value for key, value in pairs}


class ModelledLayer(Layer):
    """A layer whose weights are all modelled."""

    def set_up_(self) -> None:
        pass

    def parameter_(self, name: str, initializer: str, *, trainable: bool = True, option: str = "") -> Weight:
        """A weight that takes its settings from the constructor's `NAME_initializer` and the like."""
        option = option or name
        weight = self.weight_(
            name,
            shape=Unknown(Shape()),
            initializer=self.options_.get(f"{option}_initializer", initializer),
            regularizer=self.options_.get(f"{option}_regularizer"),
            trainable=trainable,
        )
        vars(self)[name] = weight
        return weight

    def own_(self, name: str) -> Value:
        """The weight in that attribute, where the user's subclass may have put anything, or nothing."""
        return vars(self).get(name, Unknown("a variable"))

    def optional_(self, name: str, initializer: str, switch: str) -> None:
        vars(self)[name] = self.parameter_(name, initializer) if self.option_(switch, True) else None

    @property
    def result_dtype_(self) -> str | None:
        return dtype_name(self.compute_dtype)


@layer_models(*_WEIGHTLESS)
class Weightless(ModelledLayer):
    """Pooling, merging, reshaping and other layers that only compute."""

    def call(self, inputs: Value = None, *_: Value, **__: Value) -> Tensor:
        if self.kind_ in _USUAL_OPS and isinstance(inputs, Tensor) and inputs.dtype_ == "float32":
            return usual_op(_USUAL_OPS[self.kind_], [inputs], inputs.dtype_)
        dtype = self.result_dtype_ if self.kind_ == "Rescaling" else None
        return stand_in_op(self.kind_, inputs, dtype=dtype, certain=False)


def _merge_function(kind: str, generation: Callable[[], Generation]) -> Callable[..., Value]:
    """`add(inputs)` is `Add()(inputs)`, and so on."""
    return lambda inputs: api(f"{generation().package}.layers.{kind}")()(inputs)


for _kind in _MERGES:
    in_each_keras(f"layers.{_kind.lower()}", partial(_merge_function, _kind))


@layer_models(*_NOT_FOR_XLA)
class _NotForXla(Layer):
    """A preprocessing layer that keeps Keras 3 from compiling any model that holds it."""

    def set_up_(self) -> None:
        self.has_unseen_weights_, self.supports_jit = True, False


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

    seed_generator: SeedGenerator | None = None

    def set_up_(self) -> None:
        rate = self.option_("rate", self.option_("stddev", 1))
        if self.generation_.has_seed_variables and type(rate) in (int, float) and rate > 0:
            with named("seed_generator"):
                self.seed_generator = SeedGenerator()

    def call(self, inputs: Value = None, *_: Value, **__: Value) -> Tensor:
        if self.seed_generator is not None and is_training() is True:
            self.seed_generator.next()
        return stand_in_op(self.kind_, inputs, certain=False)


@layer_models(
    "Dense",
    *(f"Conv{rank}{suffix}" for rank in _RANKS for suffix in ("", "Transpose")),
    *(f"{kind}Conv{rank}" for kind in ("Separable", "Depthwise") for rank in _RANKS[:2]),
)
class KernelLayer(ModelledLayer):
    """A dense or convolutional layer: a product with a kernel, then a bias and an activation."""

    is_lazy_ = True
    bias: Weight | None = None

    def kernel_names_(self) -> list[str]:
        if self.kind_.startswith("Separable"):
            return ["depthwise_kernel", "pointwise_kernel"]
        return [self.generation_.depthwise_kernel_name if self.kind_.startswith("Depthwise") else "kernel"]

    def make_weights_(self) -> None:
        for name in self.kernel_names_():
            self.parameter_(name, "glorot_uniform", option=re.sub("_kernel$", "", name))
        self.optional_("bias", "zeros", "use_bias")

    def call(self, inputs: Value = None, *_: Value, **__: Value) -> Value:
        kernels = [self.own_(name) for name in self.kernel_names_()]
        outputs = linear(self.kind_, inputs, kernels, self.bias, self.result_dtype_)
        return activated(self.option_("activation"), outputs)


@layer_models("EinsumDense")
class _EinsumDense(KernelLayer):
    """A dense layer that has a bias only if it is given `bias_axes`."""

    def make_weights_(self) -> None:
        self.parameter_("kernel", "glorot_uniform")
        if self.option_("bias_axes") is not None:
            self.parameter_("bias", "zeros")


@layer_models("Normalization")
class _Normalization(ModelledLayer):
    """It keeps its statistics in variables, but a call uses copies of them."""

    def make_weights_(self) -> None:
        if self.option_("mean") is None:
            for name, dtype in (("mean", None), ("variance", None), ("count", "int64")):
                self.weight_(name, shape=Unknown(Shape()), dtype=dtype, initializer="zeros", trainable=False)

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
            self.parameter_("embeddings", "uniform")
            return
        with api("compat.v1.device")("/cpu:0") if api("python.eager.context.num_gpus")() else named(None):
            self.parameter_("embeddings", "uniform")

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

    def make_weights_(self) -> None:
        self.optional_("gamma", "ones", "scale")
        self.optional_("beta", "zeros", "center")

    def call(self, inputs: Value = None, *_: Value, **__: Value) -> Tensor:
        return stand_in_op(self.kind_, inputs, self.gamma, self.beta, dtype=self.result_dtype_)


@layer_models("BatchNormalization")
class BatchNormalization(ScaleAndShift):
    """It also keeps moving averages, which training updates."""

    def make_weights_(self) -> None:
        super().make_weights_()
        self.make_averages_()
        if self.options_.get("renorm", False) is not False:
            self.has_unseen_weights_ = True

    def make_averages_(self) -> None:
        self.parameter_("moving_mean", "zeros", trainable=False)
        self.parameter_("moving_variance", "ones", trainable=False)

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
            self.updated_(
                [update_average(each, outputs, may_be_in_branch=training is not True) for each in averages]
            )
        return outputs

    def is_frozen_(self) -> bool:
        return self.trainable is not True


@layer_models("PReLU")
class _PReLU(ModelledLayer):
    """An activation with a learned slope."""

    is_lazy_ = True

    def make_weights_(self) -> None:
        self.parameter_("alpha", "zeros")

    def call(self, inputs: Value = None, *_: Value, **__: Value) -> Tensor:
        return stand_in_op(self.kind_, inputs, self.made_, dtype=self.result_dtype_)


@layer_models("MultiHeadAttention")
class _MultiHeadAttention(ModelledLayer):
    """Attention, with a kernel and a bias for each of its four projections."""

    is_lazy_ = True

    def make_weights_(self) -> None:
        for part in ("query", "key", "value", "attention_output"):
            with named(part):
                self.weight_("kernel", shape=Unknown(Shape()))
                if self.option_("use_bias", True):
                    self.weight_("bias", shape=Unknown(Shape()), initializer="zeros")

    def call(self, inputs: Value = None, *arguments: Value, **keywords: Value) -> Value:
        given = [inputs, *arguments, *(keywords.get(name) for name in ("query", "value", "key"))]
        outputs = stand_in_op(self.kind_, given, self.made_, dtype=self.result_dtype_)
        return (outputs, opaque(outputs)) if keywords.get("return_attention_scores") else outputs


@layer_models("TimeDistributed")
class _TimeDistributed(ModelledLayer):
    """Calls the layer that it wraps."""

    def set_up_(self) -> None:
        self.layer = self.option_("layer")

    def call(self, inputs: Value = None, *_: Value, **__: Value) -> Value:
        return call(get_attribute(self, "layer"), inputs)
