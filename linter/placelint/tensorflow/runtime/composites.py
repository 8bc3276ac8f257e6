"""What sparse and ragged tensors share: each is a few dense tensors."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Self

from placelint.interpreter.modelling import Model, Shape, Unknown, Value
from placelint.tensorflow.runtime.dtypes import DType
from placelint.tensorflow.runtime.emitting import absent, captured, convert, opaque
from placelint.tensorflow.runtime.tensors import Tensor

VALUES = 1  # The position of the values among the parts. The others are indices of some kind.


class Composite(Model):
    """TensorFlow's `CompositeTensor`, with its parts in the order that the catalog's templates use."""

    kind_: str
    parts_: tuple[Tensor, ...]
    has_uneven_rows_ = False  # It is known that TensorFlow has no static length for its rows.

    @classmethod
    def of_(cls, *parts: Tensor) -> Self:
        made = object.__new__(cls)
        made.parts_ = parts
        return made

    def part_(self, position: int) -> Tensor:
        """One that a traced function returned still holds the tensors of that function's body."""
        part = self.parts_[position]
        return captured(part) if part.graph_.is_function else part

    def with_flat_values_(self, values: Value) -> Self:
        parts = list(self.parts_)
        parts[VALUES] = convert(values)
        made = self.of_(*parts)
        made.has_uneven_rows_ = self.has_uneven_rows_
        return made

    def dispatch_(self, function: str, given: Mapping[str, Value]) -> Composite | None:
        """The result of a dense function that TensorFlow replaces for this argument, if that is modelled."""
        return None

    @property
    def values(self) -> Tensor:
        return self.part_(VALUES)

    peek_ = values

    @property
    def dtype(self) -> DType | Unknown:
        return self.parts_[VALUES].dtype

    @property
    def shape(self) -> Unknown:
        return Unknown(Shape())

    def get_shape(self) -> Unknown:
        return self.shape


def _is_ragged(value: Value) -> bool:
    return isinstance(value, Composite) and value.kind_ == "ragged"


def first_ragged(values: Iterable[Value]) -> Composite | None:
    for value in values:
        if isinstance(value, Composite) and value.kind_ == "ragged":
            return value
    return None


def flattened(value: Value) -> Value:
    """A ragged tensor's flat values, or any other value as it is."""
    return value.values if _is_ragged(value) else value


def part_of(value: Value, position: int) -> Tensor:
    """One dense tensor of a value that TensorFlow takes for a composite, whatever it is here."""
    if isinstance(value, Composite) and position < len(value.parts_):
        return value.part_(position)
    return opaque(value) if position == VALUES else absent("int64")
