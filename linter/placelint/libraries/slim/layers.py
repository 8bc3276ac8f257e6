"""The layers of slim and `tf.contrib.layers`, with their initializers and regularizers."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias

from placelint.interpreter.modelling import (
    ANY_KEYWORDS,
    MORE,
    NOTHING,
    Shape,
    Unknown,
    Value,
    call,
    collect,
    current,
    find_attribute,
    is_open,
    more,
)
from placelint.libraries.keras.keras_object import as_keywords
from placelint.libraries.keras.layer_ops import activated, linear, stand_in_op, update_average, usual_op
from placelint.libraries.keras.tf_layers.layers import initializer_for, weight_dtype
from placelint.libraries.slim.arg_scope import in_slim, with_arg_scope
from placelint.libraries.slim.variables import keys_in, model_getter, model_variable
from placelint.tensorflow.api.array_ops import identity
from placelint.tensorflow.api.math_ops import add_n
from placelint.tensorflow.api.train.moving_averages import assign_moving_average
from placelint.tensorflow.api.variable_scope import current_scope, get_variable, variable_scope
from placelint.tensorflow.runtime.dtypes import dtype_object
from placelint.tensorflow.runtime.emitting import convert, dtype_of, opaque
from placelint.tensorflow.runtime.graphs import add_to_collection, get_collection
from placelint.tensorflow.runtime.partial_ops import sketch, with_dense_gradient
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import after, named
from placelint.tensorflow.runtime.state import api, internal
from placelint.tensorflow.runtime.tensors import Tensor
from placelint.tensorflow.runtime.unknown_calls import may_have_made_variables

_Function: TypeAlias = Callable[..., Value]
_Options: TypeAlias = Mapping[str, Value]
# For each function: the Keras layer that it is like, and the default name of its scope.
_LINEAR = {
    "fully_connected": ("Dense", "fully_connected"),
    "convolution": ("Conv", "Conv"),
    "conv1d": ("Conv1D", "Conv"),
    "conv2d": ("Conv2D", "Conv"),
    "conv3d": ("Conv3D", "Conv"),
    "conv2d_transpose": ("Conv2DTranspose", "Conv2d_transpose"),
    "conv3d_transpose": ("Conv3DTranspose", "Conv3d_transpose"),
    "separable_conv2d": ("SeparableConv2D", "SeparableConv2d"),
}
_WEIGHTLESS = {
    "avg_pool2d": "AvgPool2D",
    "avg_pool3d": "AvgPool3D",
    "max_pool2d": "MaxPool2D",
    "max_pool3d": "MaxPool3D",
    "dropout": "Dropout",
    "flatten": "Flatten",
    "softmax": "softmax",
    "unit_norm": "UnitNorm",
}
# A transposed convolution is left out, since it changes its layout for a CPU.
_CHANNELS_FIRST = {
    **dict.fromkeys([("Conv", "NCW"), ("Conv", "NCHW"), ("Conv1D", "NCW"), ("Conv2D", "NCHW")], "Conv2D"),
    **dict.fromkeys([("Conv", "NCDHW"), ("Conv3D", "NCDHW")], "Conv3D"),
    ("SeparableConv2D", "NCHW"): "DepthwiseConv2dNative",
    ("MaxPool2D", "NCHW"): "MaxPool",
    ("AvgPool2D", "NCHW"): "AvgPool",
    ("FusedBatchNorm", "NCHW"): "FusedBatchNormV3",
}
_NORMALIZING = {"layer_norm": "LayerNorm", "instance_norm": "InstanceNorm", "group_norm": "GroupNorm"}


def _laid_out(kind: str, inputs: Value, options: _Options) -> Value:
    """Passes the inputs through the layer's op if that has its channels first, which a CPU cannot run."""
    layout = options.get("data_format")
    op = _CHANNELS_FIRST.get((kind, layout)) if isinstance(layout, str) else None
    if op is None:
        return inputs
    given = convert(inputs)
    with internal():
        attrs = {"T": weight_dtype(given), "data_format": "NCDHW" if layout == "NCDHW" else "NCHW"}
        return with_dense_gradient(sketch(op, [given], given.dtype_, **attrs))


def _fusion(options: _Options) -> str:
    """Slim's batch norm is one fused op, unless an option rules that out."""
    is_plain = all(options.get(name) is None for name in ("batch_weights", "adjustment"))
    is_fused = (
        any(options.get("fused") is each for each in (None, True)) and options.get("renorm", False) is False
    )
    return "FusedBatchNorm" if is_plain and is_fused and ANY_KEYWORDS not in options else "BatchNorm"


def _collections(options: _Options, name: str) -> Value:
    listed = options.get("variables_collections")
    return listed.get(name) if isinstance(listed, dict) else listed


def _weight(
    getter: _Function, name: str, inputs: Value, initializer: Value, options: _Options, **given: Value
) -> Value:
    return getter(
        name=name,
        shape=Unknown(Shape()),
        dtype=dtype_object(given.pop("dtype", None) or weight_dtype(inputs)),
        initializer=initializer_for(initializer),
        collections=_collections(options, name.removeprefix("depthwise_").removeprefix("pointwise_")),
        **{"trainable": options.get("trainable", True)} | given,
    )


def _finished(outputs: Value, activation: Value, options: _Options) -> Value:
    outputs = activated(activation, convert(outputs))
    for key in keys_in(options.get("outputs_collections")):
        add_to_collection(key, outputs)
    return outputs


def _linear(kind: str, default_name: str) -> _Function:
    """A dense or convolutional layer. A normalizer, if there is one, takes the place of its bias."""

    def layer(
        inputs: Value,
        activation_fn: Value = "relu",
        normalizer_fn: Value = None,
        normalizer_params: Value = None,
        biases_initializer: Value = "zeros",
        **options: Value,
    ) -> Value:
        def weight(name: str, initializer: Value, option: str) -> Value:
            regularizer = options.get(f"{option}_regularizer")
            return _weight(get_variable, name, inputs, initializer, options, regularizer=regularizer)

        names = ["depthwise_weights", "pointwise_weights"] if "Separable" in kind else ["weights"]
        names = names[:1] if options.get("num_outputs") is None else names
        reuse = options.get("reuse")
        with variable_scope(options.get("scope"), default_name, reuse, custom_getter=model_getter):
            initializer = options.get("weights_initializer", NOTHING)
            initializer = _xavier_initializer() if initializer is NOTHING else initializer
            kernels = [weight(name, initializer, "weights") for name in names]
            has_bias = normalizer_fn is None and biases_initializer is not None
            bias = weight("biases", biases_initializer, "biases") if has_bias else None
            outputs = linear(
                kind, _laid_out(kind, convert(inputs), options), kernels, bias, weight_dtype(inputs)
            )
            if isinstance(normalizer_fn, Unknown) or isinstance(normalizer_params, Unknown):
                may_have_made_variables()
                outputs = opaque(outputs, dtype=outputs.dtype_)
            elif normalizer_fn is not None:
                outputs = call(normalizer_fn, outputs, **as_keywords(normalizer_params))
            return _finished(outputs, activation_fn, options)

    return layer


def _weightless(default_name: str) -> _Function:
    def layer(inputs: Value = None, logits: Value = None, **options: Value) -> Value:
        given = convert(logits if inputs is None else inputs)
        with named(options.get("scope"), default_name):
            given = _laid_out(default_name, given, options)
            # Dropout does nothing at all outside training.
            return _finished(
                stand_in_op(default_name, given, certain=default_name != "Dropout"), None, options
            )

    return layer


def _scaling(inputs: Value, options: _Options, *, scales: bool, dtype: str | None = None) -> list[Value]:
    made = []
    for name, initializer, is_wanted in (
        ("beta", "zeros", options.get("center", True)),
        ("gamma", "ones", options.get("scale", scales)),
    ):
        if is_wanted:
            initializers, regularizers = (
                options.get(f"param_{each}") for each in ("initializers", "regularizers")
            )
            chosen = initializers.get(name, initializer) if isinstance(initializers, dict) else initializer
            regularizer = regularizers.get(name) if isinstance(regularizers, dict) else None
            made.append(
                _weight(model_variable, name, inputs, chosen, options, regularizer=regularizer, dtype=dtype)
            )
    return made


def _normalizing(default_name: str) -> _Function:
    def layer(inputs: Value, activation_fn: Value = None, **options: Value) -> Value:
        with variable_scope(options.get("scope"), default_name, options.get("reuse")):
            outputs = stand_in_op(default_name, inputs, _scaling(inputs, options, scales=True))
            return _finished(outputs, activation_fn, options)

    return layer


for _name, _details in _LINEAR.items():
    in_slim(_name)(with_arg_scope(_linear(*_details)))
for _name, _default_name in _WEIGHTLESS.items():
    in_slim(_name)(with_arg_scope(_weightless(_default_name)))
for _name, _default_name in _NORMALIZING.items():
    in_slim(_name)(with_arg_scope(_normalizing(_default_name)))


def _activated_by(activation: str | None) -> _Function:
    def layer(*arguments: Value, **keywords: Value) -> Value:
        return api("contrib.layers.fully_connected")(*arguments, **{"activation_fn": activation} | keywords)

    return layer


for _name, _activation in {"linear": None, "relu": "relu", "relu6": "relu6"}.items():
    models(f"contrib.layers.{_name}", f"contrib.slim.{_name}")(_activated_by(_activation))


@in_slim("batch_norm")
@with_arg_scope
def _batch_norm(
    inputs: Value,
    activation_fn: Value = None,
    is_training: Value = True,
    updates_collections: Value = "update_ops",
    **options: Value,
) -> Value:
    dtype = "float64" if dtype_of(inputs) == "float64" else "float32"
    with variable_scope(options.get("scope"), "BatchNorm", options.get("reuse")):
        scaling = _scaling(inputs, options, scales=False, dtype=dtype)
        current_scope().partitioner = None
        averages = [
            _weight(model_variable, name, inputs, initializer, options, trainable=False, dtype=dtype)
            for name, initializer in (("moving_mean", "zeros"), ("moving_variance", "ones"))
        ]
        if options.get("renorm", False) is not False:
            may_have_made_variables()
        outputs = stand_in_op("BatchNorm", _laid_out(_fusion(options), inputs, options), scaling)
        updates = _updates(averages, outputs, is_training, options.get("zero_debias_moving_mean", False))
        if updates_collections is None and updates:
            with after(updates):
                outputs = identity(outputs)
        for key in keys_in(updates_collections):
            for update in updates:
                add_to_collection(key, update)
        return _finished(outputs, activation_fn, options)


def _updates(averages: Sequence[Value], outputs: Tensor, is_training: Value, debiases: Value) -> list[Value]:
    if is_training is False or is_training is None:
        return []
    if isinstance(is_training, Unknown):
        return [more()]
    mean, variance = averages
    may_be_in_branch = is_training is not True
    return [
        update_average(mean, outputs, may_be_in_branch=may_be_in_branch)
        if debiases is False
        else assign_moving_average(mean, outputs, 1.0, debiases),
        update_average(variance, outputs, may_be_in_branch=may_be_in_branch),
    ]


@in_slim("bias_add")
@with_arg_scope
def _bias_add(
    inputs: Value, activation_fn: Value = None, initializer: Value = "zeros", **options: Value
) -> Value:
    with variable_scope(options.get("scope"), "BiasAdd", options.get("reuse")):
        regularizer = options.get("regularizer")
        bias = _weight(model_variable, "biases", inputs, initializer, options, regularizer=regularizer)
        return _finished(usual_op("BiasAdd", [inputs, bias], weight_dtype(inputs)), activation_fn, options)


@in_slim("one_hot_encoding")
@with_arg_scope
def _one_hot_encoding(labels: Value, **options: Value) -> Value:
    is_float = all(type(options.get(name, 0.0)) is float for name in ("on_value", "off_value"))
    outputs = stand_in_op("OneHotEncoding", labels, dtype="float32") if is_float else opaque(labels)
    return _finished(outputs, None, options)


def _chain(
    default_name: str, inputs: Value, layer: Value, arguments: Sequence[Value], options: dict[str, Value]
) -> Value:
    """Applies the layer once for each list of arguments, in numbered scopes, as `repeat` and `stack` do."""
    scope = options.pop("scope", None)
    with variable_scope(scope, default_name):
        if scope is None:
            names = (find_attribute(each, "__name__") for each in (layer, getattr(layer, "func", None)))
            scope = next((name for name in names if name is not NOTHING), default_name.lower())
        for position, given in enumerate(arguments, 1):
            if given is MORE:
                may_have_made_variables()
                return opaque(inputs, dtype=dtype_of(inputs))
            inputs = call(layer, inputs, *given, **options, scope=f"{scope}_{position}")
        return inputs


@in_slim("repeat")
def _repeat(inputs: Value, repetitions: Value, layer: Value, args: Value = (), **options: Value) -> Value:
    is_known = type(repetitions) is int and not current().too_large(repetitions)
    return _chain("Repeat", inputs, layer, [args] * repetitions if is_known else [args, MORE], options)


@in_slim("stack")
def _stack(inputs: Value, layer: Value, stack_args: Value, **options: Value) -> Value:
    listed = [
        each if each is MORE or isinstance(each, list | tuple) else [each] for each in collect(stack_args)
    ]
    return _chain("Stack", inputs, layer, listed, options)


@in_slim("xavier_initializer")
def _xavier_initializer(uniform: Value = True) -> Value:
    return api(f"compat.v1.{'random_uniform' if uniform is True else 'truncated_normal'}_initializer")()


in_slim("variance_scaling_initializer")(lambda uniform=False: _xavier_initializer(uniform))


@in_slim("l1_regularizer", "l2_regularizer")
def _regularizer(scale: Value) -> _Function:
    def penalty(weights: Value) -> Tensor | None:
        if type(scale) in (int, float) and scale == 0:
            return None
        if isinstance(scale, Unknown) or isinstance(weights, Unknown):
            return opaque(weights, dtype=dtype_of(weights))
        return usual_op("L2Loss", [weights], dtype_of(weights), "regularizer")

    return penalty


@in_slim("l1_l2_regularizer")
def _l1_l2_regularizer(scale_l1: Value, scale_l2: Value) -> _Function:
    return _regularizer(scale_l2 if type(scale_l1) in (int, float) and scale_l1 == 0 else scale_l1)


@in_slim("apply_regularization")
def _apply_regularization(regularizer: Value, weights_list: Value = None) -> Value:
    weights = get_collection("weights") if weights_list is None else collect(weights_list)
    with named("get_regularization_penalty") as scope:
        penalties = [call(regularizer, weight) for weight in weights if weight is not MORE]
        penalties = [0.0 if each is None else each for each in penalties]
        total = opaque(penalties, weights) if is_open(weights) or not weights else add_n(penalties, scope)
    add_to_collection("regularization_losses", total)
    return total
