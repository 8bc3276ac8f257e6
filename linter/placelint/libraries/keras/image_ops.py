"""The functions of `keras.ops.image` and `keras.backend` whose ops XLA may lack."""

from __future__ import annotations

from collections.abc import Callable

from placelint.interpreter.modelling import Declined, Unknown, Value, call
from placelint.libraries.keras.generations import KERAS_3
from placelint.libraries.keras.keras_object import in_keras
from placelint.libraries.keras.layer_ops import stand_in_op
from placelint.libraries.keras.settings import is_on_another_backend
from placelint.libraries.keras.symbolic import is_symbolic
from placelint.tensorflow.runtime.emitting import convert
from placelint.tensorflow.runtime.partial_ops import sketch, with_dense_gradient
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.state import api, internal, runtime


def _applied(operation: Callable[[Value], object], images: Value) -> Value:
    """A functional model runs the operation again at each call, as it does a `Lambda` layer."""
    if is_on_another_backend(KERAS_3):
        raise Declined("Keras is on another backend")
    if is_symbolic(images):
        return call(call(api("keras.layers.Lambda"), operation), images)
    with internal():
        return operation(images)


@models("keras.ops.image.affine_transform")
def _affine_transform(images: Value) -> Value:
    def transform(given: Value) -> Value:
        tensor = convert(given)
        made = sketch("ImageProjectiveTransformV3", [tensor], tensor.dtype_, dtype=tensor.dtype_)
        return with_dense_gradient(made)

    return _applied(transform, images)


@in_keras("backend.resize_images")
def _resize_images(x: Value, interpolation: Value = "nearest") -> Value:
    if not runtime().outermost.is_eager:
        raise Declined("its ops differ in a graph")
    return call(api("image.resize"), x, Unknown("an image's size"), method=interpolation)


@models("keras.ops.image.resize")
def _resize(images: Value, interpolation: Value = "bilinear", antialias: Value = False) -> Value:
    def resize(given: Value) -> Value:
        size = Unknown("an image's size")
        resized = call(api("image.resize"), given, size, method=interpolation, antialias=antialias)
        return stand_in_op("Cast", resized, dtype=convert(given).dtype_, certain=False)

    is_plain = isinstance(interpolation, str) and interpolation == "bilinear" and antialias is False
    if is_plain and is_symbolic(images):
        return stand_in_op("Operation", images, certain=False)
    return _applied(resize, images)
