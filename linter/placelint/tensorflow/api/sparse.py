"""Sparse tensors, and the sparse functions whose lists or mixed arguments no template can hold."""

from __future__ import annotations

from placelint.interpreter.modelling import Unknown, Value, is_open
from placelint.tensorflow.runtime.composites import Composite, part_of
from placelint.tensorflow.runtime.emitting import absent, convert, emit, opaque, opaque_op
from placelint.tensorflow.runtime.partial_ops import with_dense_gradient
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import named
from placelint.tensorflow.runtime.tensors import Operand, Tensor, run_in_session

_Parts = tuple[Tensor, Tensor, Tensor]


@models("SparseTensor")
class SparseTensor(Composite):
    """Three dense tensors: indices, values and a shape."""

    kind_ = "sparse"

    def __init__(self, indices: Value, values: Value, dense_shape: Value) -> None:
        with named("SparseTensor"):
            self.parts_ = (
                convert(indices, "int64", "indices"),
                convert(values, None, "values"),
                convert(dense_shape, "int64", "dense_shape"),
            )

    @property
    def indices(self) -> Tensor:
        return self.part_(0)

    @property
    def dense_shape(self) -> Tensor:
        return self.part_(2)

    def with_values(self, new_values: Value) -> SparseTensor:
        return SparseTensor(self.indices, new_values, self.dense_shape)

    def eval(self, feed_dict: Value = None, session: Value = None) -> Unknown:
        return run_in_session(self.values, feed_dict, session)

    def scaled_(self, op: str, dense: Value) -> SparseTensor:
        return self.with_values(with_dense_gradient(emit(op, *_parts(self), dense)))

    def __mul__(self, dense: Value) -> SparseTensor:
        return self.scaled_("SparseDenseCwiseMul", dense)

    def __truediv__(self, dense: Value) -> SparseTensor | Unknown:
        # Integers are first cast to a float.
        is_float = "float" in (self.parts_[1].dtype_ or "")
        return self.scaled_("SparseDenseCwiseDiv", dense) if is_float else _unknown(self, dense)


def _parts(sparse: Value) -> _Parts:
    return part_of(sparse, 0), part_of(sparse, 1), part_of(sparse, 2)


def _unknown(*inputs: Value) -> Unknown:
    return Unknown("a sparse result", (opaque_op(opaque(*inputs)),))


def _differentiable(indices: Tensor, values: Tensor, dense_shape: Tensor) -> SparseTensor:
    return SparseTensor(indices, with_dense_gradient(values), dense_shape)


@models("sparse.split")
def _split(sp_input: Value, num_split: Value, name: Value = None) -> list[Value] | Unknown:
    pieces = emit("SparseSplit", absent("int64"), *_parts(sp_input), num_split=num_split, name=name)
    if is_open(pieces[1]):
        return Unknown("sparse tensors", (pieces[1][0],))
    return [SparseTensor(*parts) for parts in zip(*pieces, strict=True)]


@models("sparse.concat")
def _concat(sp_inputs: Value, name: Value = None) -> Value:
    if not isinstance(sp_inputs, list | tuple) or is_open(sp_inputs) or not sp_inputs:
        return _unknown(sp_inputs)
    if len(sp_inputs) == 1:
        return sp_inputs[0]
    indices, values, shapes = zip(*map(_parts, sp_inputs), strict=True)
    return SparseTensor(*emit("SparseConcat", indices, values, shapes, name=name))


@models("sparse.add")
def _add(a: Value, b: Value) -> SparseTensor | Tensor | Unknown:
    sparse, other = (a, b) if isinstance(a, SparseTensor) else (b, a)
    if isinstance(sparse, SparseTensor) and isinstance(other, SparseTensor):
        return _differentiable(*emit("SparseAdd", *_parts(a), *_parts(b), absent("float32")))
    if isinstance(sparse, SparseTensor) and isinstance(other, Operand):
        total = emit("SparseTensorDenseAdd", *_parts(sparse), other)
        return opaque(total, dtype=total.dtype_)  # The dense term gets the sum's gradient, of either kind.
    return _unknown(a, b)
