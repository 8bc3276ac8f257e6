"""Sparse tensors, and the sparse functions whose lists or mixed arguments no template can hold."""

from __future__ import annotations

from collections.abc import Callable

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


@models("sparse.to_dense")
def to_dense(sp_input: Value, name: Value = None) -> Tensor:
    indices, values, shape = _parts(sp_input)
    return with_dense_gradient(
        emit("SparseToDense", indices, shape, values, absent(values.dtype_), name=name)
    )


@models("sparse.to_indicator")
def _to_indicator(sp_input: Value, name: Value = None) -> Tensor:
    indices, _, shape = _parts(sp_input)
    with named(name, "SparseToIndicator") as scope:
        return to_dense(SparseTensor(indices, absent("bool"), shape), scope)


@models("sparse.sparse_dense_matmul")
def _matmul(sp_a: Value, b: Value, name: Value = None) -> Tensor:
    with named(name, "SparseTensorDenseMatMul"):
        return with_dense_gradient(emit("SparseTensorDenseMatMul", *_parts(sp_a), b))


@models("sparse.softmax")
def _softmax(sp_input: Value, name: Value = None) -> SparseTensor:
    indices, values, shape = _parts(sp_input)
    with named(name, "SparseSoftmax"):
        return _differentiable(indices, emit("SparseSoftmax", indices, values, shape), shape)


@models("sparse.reorder")
def _reorder(sp_input: Value, name: Value = None) -> SparseTensor:
    parts = _parts(sp_input)
    indices, values = emit("SparseReorder", *parts, name=name)
    return _differentiable(indices, values, parts[2])


@models("sparse.transpose")
def _transpose(sp_input: Value, name: Value = None) -> SparseTensor:
    with named(name, "SparseTranspose"):
        return _reorder(sp_input)


@models("sparse.reshape")
def _reshape(sp_input: Value, name: Value = None) -> SparseTensor:
    indices, values, shape = _parts(sp_input)
    with named(name, "SparseReshape") as scope:
        indices, shape = emit("SparseReshape", indices, shape, absent("int64"), name=scope)
        return SparseTensor(indices, values, shape)


@models("sparse.slice")
def _slice(sp_input: Value, name: Value = None) -> SparseTensor:
    with named(name, "SparseSlice") as scope:
        bounds = absent("int64"), absent("int64")
        return _differentiable(*emit("SparseSlice", *_parts(sp_input), *bounds, name=scope))


@models("sparse.fill_empty_rows")
def _fill_empty_rows(sp_input: Value, name: Value = None) -> tuple[SparseTensor, Value]:
    parts = _parts(sp_input)
    with named(name, "SparseFillEmptyRows"):
        indices, values, was_empty, _ = emit("SparseFillEmptyRows", *parts, absent(parts[1].dtype_))
        return _differentiable(indices, values, parts[2]), was_empty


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


def _elementwise(op: str) -> Callable[..., SparseTensor]:
    def choose(sp_a: Value, sp_b: Value, name: Value = None) -> SparseTensor:
        first = _parts(sp_a)
        with named(name, op) as scope:
            indices, values = emit(op, *first, *_parts(sp_b), name=scope)
        return SparseTensor(indices, values, first[2])

    return choose


def _reduction(op: str, *, is_sparse: bool = False) -> Callable[..., SparseTensor | Tensor | Unknown]:
    def reduce(
        sp_input: Value, output_is_sparse: Value = is_sparse, name: Value = None
    ) -> SparseTensor | Tensor | Unknown:
        if isinstance(output_is_sparse, Unknown):
            return _unknown(sp_input)
        inputs = [*_parts(sp_input), absent("int32")]
        if output_is_sparse:
            return SparseTensor(*emit(f"{op}Sparse", *inputs, name=name))
        return with_dense_gradient(emit(op, *inputs, name=name))

    return reduce


for _kind in ("Maximum", "Minimum"):
    models(f"sparse.{_kind.lower()}")(_elementwise(f"SparseSparse{_kind}"))
for _kind in ("Sum", "Max"):
    _path = f"sparse.reduce_{_kind.lower()}"
    models(_path)(_reduction(f"SparseReduce{_kind}"))
    models(f"{_path}_sparse")(_reduction(f"SparseReduce{_kind}", is_sparse=True))
