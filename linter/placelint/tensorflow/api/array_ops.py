"""The array functions whose ops depend on their arguments in ways that no template can hold."""

from __future__ import annotations

from collections.abc import Callable
from typing import overload

from placelint.interpreter.modelling import MORE, NOTHING, Unknown, Value, is_open, is_vague, unknown_from
from placelint.tensorflow.api.constant_op import constant_of
from placelint.tensorflow.runtime.composites import first_ragged
from placelint.tensorflow.runtime.emitting import (
    as_name,
    convert,
    dtype_of,
    emit,
    emit_op,
    emit_tensor,
    opaque,
)
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import named
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.templates import replay
from placelint.tensorflow.runtime.tensors import IndexedSlices, Operand, Tensor
from placelint.tensorflow.runtime.variables import ResourceVariable


def _filler(default_name: str) -> Callable[..., Tensor]:
    """`zeros` or `ones`: a constant if the shape is a Python value, and otherwise a Fill."""

    def fill(shape: Value, dtype: Value, name: Value = None) -> Tensor:
        if not isinstance(shape, Operand) and dtype_of(shape) is None:
            filled = constant_of(NOTHING, dtype, as_name(name, default_name))
            if runtime().graph.is_eager and not runtime().behaviour.eager_constants_follow_scope:
                # Eager code always runs a Fill, which shows only where that leaves the constant behind.
                filled = emit_op("Fill", [[0], filled], {}, default_name, sure_of_kernels=False)
            if isinstance(shape, list | tuple) and all(type(size) is int for size in shape):
                filled.shape_ = tuple(shape)
            return filled
        with named(name, default_name) as scope:
            inputs = [shape, constant_of(0, dtype, "Const")]
            made: Tensor = emit_op("Fill", inputs, {}, scope, sure_of_kernels=False)
            return made

    return fill


models("zeros")(_filler("zeros"))
models("ones")(_filler("ones"))


@models("compat.v1.placeholder")
def _placeholder(dtype: Value, shape: Value = None, name: Value = None) -> Tensor:
    made = emit_tensor("Placeholder", dtype=dtype, name=name)
    made.lacks_rank_ = shape is None
    return made


@models("compat.v1.placeholder_with_default")
def _placeholder_with_default(input: Value, name: Value = None) -> Tensor:
    return emit_tensor("PlaceholderWithDefault", input, name=name)


@overload
def identity(input: Tensor, name: Value = None) -> Tensor: ...
@overload
def identity(input: object, name: Value = None) -> Tensor | IndexedSlices: ...
@models("identity")
def identity(input: Value, name: Value = None) -> Tensor | IndexedSlices:
    if isinstance(input, IndexedSlices):
        return IndexedSlices(identity(input.values), input.indices, input.dense_shape)
    return emit_tensor("Identity", input, name=name)


def _measure(op: str) -> Callable[..., Value]:
    """`shape`, `size` or `rank`. With a static shape it is a constant instead, which has other kernels."""

    def measure(input: Value, name: Value = None, out_type: Value = None) -> Value:
        attrs = {} if op == "Rank" else {"out_type": out_type}
        return emit_op(op, [input], attrs, as_name(name, op), sure_of_kernels=False)

    return measure


for _op in ("Shape", "Size", "Rank"):
    models(_op.lower())(_measure(_op))


@models("shape_n")
def _shape_n(input: Value, name: Value = None, out_type: Value = None) -> Value:
    return emit("ShapeN", input, name=name, out_type=out_type)


@models("gather")
def _gather(
    params: Value, indices: Value, name: Value = None, axis: Value = None, batch_dims: Value = 0
) -> Value:
    if first_ragged([params]) is None:
        return gather(params, indices, name, axis, batch_dims)
    if all(each is None or (type(each) is int and each == 0) for each in (axis, batch_dims)):
        return params.rows_(indices, name=name)
    return unknown_from("a part of a ragged tensor", params)


def gather(
    params: Value, indices: Value, name: Value = None, axis: Value = None, batch_dims: Value = 0
) -> Tensor:
    """A resource variable is read in place, which ties the op to the variable's device."""
    axis = batch_dims if axis is None else axis
    if is_vague(axis) or isinstance(params, Unknown):
        return opaque(params, indices, dtype=dtype_of(params))
    if isinstance(params, ResourceVariable) and type(axis) is int and axis == 0:
        return params.sparse_read(indices, name)
    rows = emit_tensor("GatherV2", params, indices, axis, name=name)
    rows.node_.attrs["axis"] = axis if type(axis) is int else None
    return rows


@models("gather_nd")
def _gather_nd(
    params: Value, indices: Value, name: Value = None, batch_dims: Value = 0
) -> Tensor | IndexedSlices:
    if isinstance(params, Unknown) or type(batch_dims) is not int or batch_dims:
        return opaque(params, indices, dtype=dtype_of(params))
    if isinstance(params, ResourceVariable):
        return identity(emit("ResourceGatherNd", params.handle_, indices, dtype=params.dtype, name=name))
    return emit_tensor("GatherNd", params, indices, name=name)


def _chooser(path: str) -> Callable[..., Value]:
    """`where`, which lists the true positions if it has nothing to choose between."""

    def where(condition: Value, x: Value = None, y: Value = None, name: Value = None) -> Value:
        if x is None and y is None and first_ragged([condition]) is None:
            return emit_tensor("Where", condition, name=name)
        member = runtime().catalog.resolve(f"tensorflow.{path}")
        assert member is not None
        return replay(member.target, {"condition": condition, "x": x, "y": y, "name": name}, {})

    return where


for _path in ("compat.v1.where", "compat.v1.where_v2"):
    models(_path)(_chooser(_path))


@models("split")
def _split(
    value: Value, num_or_size_splits: Value, axis: Value = 0, num: Value = None, name: Value = None
) -> Value:
    sizes = num_or_size_splits
    if type(sizes) is int:
        return emit("Split", axis, value, num_split=sizes, name=name)
    count = len(sizes) if isinstance(sizes, list | tuple) and not is_open(sizes) else num
    return emit_op(
        "SplitV", [value, opaque(), axis], {"num_split": count}, as_name(name, "split"), sure_of_kernels=False
    )


@models("unstack")
def _unstack(value: Value, num: Value = None, name: Value = None) -> Value:
    return emit("Unpack", value, num=num, name=name)


@models("stack")
def _stack(values: Value, name: Value = None) -> Tensor:
    return convert(values, name=as_name(name, "stack"))


@models("concat")
def _concat(values: Value, axis: Value, name: Value = None) -> Tensor:
    """A list of one tensor gives an Identity."""
    if isinstance(values, list | tuple) and len(values) == 1 and values[0] is not MORE:
        return identity(values[0], as_name(name, "concat"))
    is_sure = isinstance(values, list | tuple) and not is_open(values)
    joined: Tensor = emit_op("ConcatV2", [values, axis], {}, as_name(name, "concat"), sure_of_kernels=is_sure)
    return joined
