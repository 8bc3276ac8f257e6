"""How nested values pass into and out of a branch or a loop, as flat lists of tensors."""

from __future__ import annotations

from collections.abc import Sequence

from placelint.interpreter.modelling import MORE, Unknown, Value, is_open, sources_of
from placelint.libraries.numpy import Array
from placelint.tensorflow.api.control_flow.tensor_array import TensorArray
from placelint.tensorflow.runtime.emitting import constant, convert, opaque
from placelint.tensorflow.runtime.nest import leaves, map_leaves
from placelint.tensorflow.runtime.scopes import after
from placelint.tensorflow.runtime.tensors import IndexedSlices, Operand, Operation, Tensor


def parts_of(structure: Value) -> list[Value]:
    return [leaf for leaf in leaves(structure) if leaf is not MORE]


def carrier(leaf: Value) -> Tensor | None:
    """The tensor that passes for a value, if that is known."""
    if isinstance(leaf, TensorArray):
        return leaf.flow
    if isinstance(leaf, IndexedSlices):
        return convert(leaf.values)
    if isinstance(leaf, Operation):
        with after([leaf]):
            return constant(True, "bool", "control_dependency", internal=True)
    return convert(leaf) if isinstance(leaf, Operand | Array | int | float | str | bytes) else None


def aligned(model: Value, value: Value) -> list[Value]:
    """The part of `value` that corresponds to each part of `model`."""
    if not isinstance(model, list | tuple | dict):
        return [] if model is MORE else [value]
    if not is_open(model) and not is_open(value):
        if isinstance(model, dict) and isinstance(value, dict) and dict.keys(model) == dict.keys(value):
            order = leaves({key: position for position, key in enumerate(dict.keys(model))})
            pairs = [(each, dict.get(value, key)) for key, each in dict.items(model)]
            return [part for position in order for part in aligned(*pairs[position])]
        if not isinstance(model, dict) and isinstance(value, list | tuple) and len(model) == len(value):
            return [part for pair in zip(model, value, strict=True) for part in aligned(*pair)]
    return [Unknown("a part of a result", sources_of([value])) for _ in parts_of(model)]


def rebuilt(model: Value, tensors: Sequence[Tensor | None], sources: Value = ()) -> Value:
    """A value like `model` that holds the tensors. A part with none is unknown, and made from `sources`."""
    remaining = iter(tensors)

    def rebuild(leaf: Value) -> TensorArray | IndexedSlices | Tensor | Unknown | None:
        tensor = next(remaining)
        if tensor is None:
            return None if leaf is None else Unknown("a result of control flow", sources_of([leaf, sources]))
        if isinstance(leaf, TensorArray):
            return leaf.with_flow_(tensor)
        if isinstance(leaf, IndexedSlices):
            return IndexedSlices(tensor, opaque(), opaque())
        return tensor

    return map_leaves(rebuild, model)
