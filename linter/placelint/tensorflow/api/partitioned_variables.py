"""Variables in several shards, which a device function may put on different tasks, and partitioners."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator

from placelint.interpreter.modelling import (
    Declined,
    Shape,
    Unknown,
    Value,
    call,
    get_attribute,
    get_item,
)
from placelint.tensorflow.runtime.dtypes import dtype_name
from placelint.tensorflow.runtime.emitting import dtype_of, emit, emit_tensor
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import colocated
from placelint.tensorflow.runtime.tensors import Operand, Tensor

_MOST_SHARDS = 1024


@models("python.ops.variables.PartitionedVariable")
class PartitionedVariable(Operand):
    """Several variables that hold slices of one. Used as a tensor, they are joined."""

    def __init__(self, name: str, parts: list[Value], *others: Value, **keywords: Value) -> None:
        if (
            others
            or keywords
            or not isinstance(parts, list)
            or not parts
            or not isinstance(parts[0], Operand | Unknown)
        ):
            raise Declined("only `get_variable` makes a partitioned variable that is followed")
        self.name, self.parts_ = name, parts
        self.dtype_, self.dtype = dtype_of(parts), get_attribute(parts[0], "dtype")

    def as_tensor_(self) -> Tensor:
        with colocated(None, True):
            whole = (
                emit("ConcatV2", self.parts_, 0, name="concat") if len(self.parts_) > 1 else self.parts_[0]
            )
            named: Tensor = emit_tensor("Identity", whole, name=f"{self.name}/")
        return named

    as_tensor = as_tensor_

    def __iter__(self) -> Iterator[Value]:
        return iter(self.parts_)

    def __len__(self) -> int:
        return len(self.parts_)

    def _get_variable_list(self) -> list[Value]:
        return list(self.parts_)


def _are_numbers(*values: Value) -> bool:
    return all(type(value) is int for value in values)


def _bytes(shape: Value, dtype: Value) -> int | None:
    bits = re.search(r"\d+$", dtype_name(dtype) or "")
    if bits is None or not isinstance(shape, list | tuple) or not _are_numbers(*shape):
        return None
    return int(math.prod(shape)) * int(bits[0]) // 8


def shard_count(partitioner: Value, shape: Value, dtype: Value) -> int | None:
    """How many parts the partitioner asks for, or None if that is unknown."""
    counts = call(partitioner, shape=shape, dtype=dtype)
    if not isinstance(counts, list | tuple) or not _are_numbers(*counts):
        return None
    return int(math.prod(counts)) if 0 < math.prod(counts) <= _MOST_SHARDS else None


@models("compat.v1.fixed_size_partitioner")
def _fixed_size_partitioner(num_shards: Value, axis: Value = 0) -> Callable[..., Value]:
    def partition(shape: Value, dtype: Value = None) -> list[Value]:
        rows = get_item(shape, axis)
        return [min(num_shards, rows) if _are_numbers(num_shards, rows) else num_shards]

    return partition


@models("compat.v1.min_max_variable_partitioner")
def _min_max_variable_partitioner(
    max_partitions: Value, axis: Value, min_slice_size: Value
) -> Callable[..., list[int] | Unknown]:
    def partition(shape: Value, dtype: Value) -> list[Value] | Unknown:
        size = _bytes(shape, dtype)
        if size is None or not _are_numbers(max_partitions, axis, min_slice_size):
            return Unknown(Shape())
        return [max(1, min(shape[axis], max_partitions, math.ceil(size / min_slice_size)))]

    return partition


@models("compat.v1.variable_axis_size_partitioner")
def _variable_axis_size_partitioner(
    max_shard_bytes: Value, axis: Value, max_shards: Value
) -> Callable[..., list[int] | Unknown]:
    def partition(shape: Value, dtype: Value) -> list[Value] | Unknown:
        size = _bytes(shape, dtype)
        if not size or not _are_numbers(max_shard_bytes, axis, max_shards or 0):
            return Unknown(Shape())
        rows_each = max(1, max_shard_bytes * shape[axis] // size)
        return [min(math.ceil(shape[axis] / rows_each), max_shards or _MOST_SHARDS + 1)]

    return partition
