"""Clipping, which keeps a sparse gradient sparse and one of unknown kind unknown."""

from __future__ import annotations

from collections.abc import Callable

from placelint.interpreter.modelling import MORE, Unknown, Value, collect
from placelint.tensorflow.api.gradients import is_uncertain
from placelint.tensorflow.runtime.emitting import convert, dtype_of, emit, emit_tensor, opaque
from placelint.tensorflow.runtime.partial_ops import sketch, with_dense_gradient
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import colocated, named
from placelint.tensorflow.runtime.state import internal
from placelint.tensorflow.runtime.tensors import IndexedSlices, Tensor


def _values(gradient: Value) -> Tensor:
    return convert(gradient.values if isinstance(gradient, IndexedSlices) else gradient)


def _keeping_kind(gradient: Value, change: Callable[[Tensor], Tensor]) -> IndexedSlices | Tensor:
    """Changes a gradient's values. A sparse one stays sparse, and one of unknown kind unknown."""
    changed = change(_values(gradient))
    if isinstance(gradient, IndexedSlices):
        return IndexedSlices(changed, gradient.indices, gradient.dense_shape)
    return opaque(changed, dtype=changed.dtype_) if is_uncertain(gradient) else changed


def _scaled(values: Tensor, factor: Value, name: Value) -> Tensor:
    with internal():
        product = sketch(
            "Mul", [values, convert(factor, values.dtype_)], values.dtype_, "mul", T=values.dtype_
        )
    named_product: Tensor = emit_tensor("Identity", with_dense_gradient(product), name=name)
    return named_product


@models("clip_by_value")
def _clip_by_value(
    t: Value, clip_value_min: Value, clip_value_max: Value, name: Value = None
) -> IndexedSlices | Tensor:
    def clip(values: Tensor) -> Tensor:
        clipped: Tensor = emit_tensor(
            "Maximum", emit("Minimum", values, clip_value_max), clip_value_min, name=scope
        )
        return clipped

    with named(name, "clip_by_value") as scope:
        return _keeping_kind(t, clip)


@models("clip_by_norm")
def clip_by_norm(t: Value, clip_norm: Value, name: Value = None) -> IndexedSlices | Tensor:
    with named(name, "clip_by_norm") as scope:
        return _keeping_kind(t, lambda values: _scaled(values, clip_norm, scope))


@models("scalar_mul")
def _scalar_mul(scalar: Value, x: Value, name: Value = None) -> IndexedSlices | Tensor:
    return _keeping_kind(x, lambda values: emit("Mul", scalar, values, name=name))


@models("linalg.global_norm", "compat.v1.global_norm")
def global_norm(t_list: Value, name: Value = None) -> Tensor:
    """Each tensor's own norm is computed beside it."""
    squares = []
    with named(name, "global_norm"):
        for values in [_values(each) for each in collect(t_list) if each is not None]:
            with colocated(values), internal():
                squares.append(emit("L2Loss", values))
        dtype = dtype_of(squares)
        return with_dense_gradient(sketch("Sqrt", squares, dtype, "global_norm", T=dtype))


@models("clip_by_global_norm")
def clip_by_global_norm(
    t_list: Value, clip_norm: Value, use_norm: Value = None, name: Value = None
) -> tuple[list[Tensor | IndexedSlices | Unknown | None], Value]:
    """Each tensor is scaled beside itself, whatever scope is open."""

    def clip(values: Tensor) -> Tensor:
        with colocated(values):
            return _scaled(values, scale, "clipped")

    listed = collect(t_list)
    norm = global_norm(listed, name) if use_norm is None else use_norm
    with named(name, "clip_by_global_norm"):
        scale = emit("Mul", clip_norm, norm, name="mul")
        return [each if each is None or each is MORE else _keeping_kind(each, clip) for each in listed], norm
