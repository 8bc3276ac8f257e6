"""The structure of a dataset's elements. A tensor in one stands only for its dtype."""

from __future__ import annotations

from collections.abc import Sequence

from placelint.interpreter.modelling import ElementType, Model, Unknown, Value, is_open
from placelint.libraries.numpy import Array
from placelint.tensorflow.runtime.dtypes import dtype_name
from placelint.tensorflow.runtime.emitting import absent, convert
from placelint.tensorflow.runtime.nest import leaves, map_leaves
from placelint.tensorflow.runtime.partial_ops import sketch_all
from placelint.tensorflow.runtime.tensors import Operand, Tensor
from placelint.tensorflow.runtime.tracing import TensorSpec

Element = Tensor | tuple[Value, ...] | dict[Value, Value] | Unknown


def unknown(*sources: Tensor) -> Unknown:
    return Unknown("a dataset's element", sources)


def as_tuples(structure: Value) -> Value:
    return tuple(structure) if type(structure) is list else structure


def converted(values: Value) -> Element:
    """Here a list is one tensor, and only tuples and dicts are structure."""
    if isinstance(values, tuple | dict) and is_open(values):
        return unknown()
    if isinstance(values, dict):
        return {key: converted(value) for key, value in dict.items(values)}
    if isinstance(values, tuple):
        return tuple.__new__(type(values), map(converted, values))
    is_tensor = isinstance(values, Operand | Array) or not isinstance(values, Unknown | Model | None)
    return convert(values, name="component") if is_tensor else unknown()


def returned(result: Value) -> Element:
    """The element that a mapped function makes."""
    return converted(as_tuples(result))


def described_by(description: Value) -> Value:
    """The element for some nested dtypes or specs."""

    def leaf(part: Value) -> Tensor | Unknown:
        dtype = dtype_name(part.dtype if isinstance(part, TensorSpec) else part)
        return unknown() if dtype is None else absent(dtype)

    return map_leaves(leaf, as_tuples(description))


def tensors_of(element: Value) -> list[Tensor]:
    return [leaf for leaf in leaves(element) if isinstance(leaf, Tensor)]


def filled(element: Value, tensors: Sequence[Tensor]) -> Value:
    """The element with other tensors in it. Its unknown parts come from the last of them."""
    remaining = iter(tensors)

    def replaced(leaf: Value) -> Tensor | Unknown:
        if not isinstance(leaf, Tensor):
            return unknown(*tensors[-1:])
        other = next(remaining)
        other.lacks_rank_ = leaf.lacks_rank_
        return other

    return map_leaves(replaced, element)


def padded(element: Value) -> Value:
    """Padding may give each tensor a shape."""
    return map_leaves(lambda leaf: absent(leaf.dtype_) if isinstance(leaf, Tensor) else leaf, element)


def made_by(op: str, inputs: Sequence[Tensor], element: Value, name: Value = None) -> Value:
    """Adds an op that gives one element."""
    dtypes = [each.dtype_ for each in tensors_of(element)]
    return filled(element, sketch_all(op, inputs, dtypes or [None], name))


class ElementSource(Model):
    """What a dataset and an iterator have in common: both describe the elements that they give."""

    element_: Value  # Tensors stand for their dtypes, and an Unknown for any structure.

    @property
    def output_types(self) -> Value:
        return map_leaves(
            lambda leaf: leaf.dtype if isinstance(leaf, Tensor) else Unknown(ElementType()), self.element_
        )

    @property
    def element_spec(self) -> Value:
        return map_leaves(
            lambda leaf: (
                TensorSpec(leaf.shape, leaf.dtype) if isinstance(leaf, Tensor) else Unknown("a spec")
            ),
            self.element_,
        )
