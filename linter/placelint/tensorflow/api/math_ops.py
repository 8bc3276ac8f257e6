"""The math functions whose ops depend on their arguments in ways that no template can hold."""

from __future__ import annotations

from collections.abc import Callable

from placelint.interpreter.modelling import MORE, Value, sources_of
from placelint.tensorflow.api.array_ops import identity
from placelint.tensorflow.runtime.dtypes import dtype_name, dtype_object, literal_dtype
from placelint.tensorflow.runtime.emitting import (
    absent,
    as_name,
    convert,
    dtype_of,
    emit_op,
    opaque_op,
)
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import named
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.tensors import IndexedSlices, Operand, Tensor

_WIDEST_FIRST = ("float64", "float32", "int64", "int32")


@models("range")
def _range(start: Value, limit: Value, delta: Value, dtype: Value = None, name: Value = None) -> Value:
    """Without a dtype it takes the widest among its bounds."""
    bounds = [0, start, delta] if limit is None else [start, limit, delta]
    found = {dtype_of(each) if isinstance(each, Operand) else literal_dtype(each) for each in bounds}
    widest = None if None in found else next((each for each in _WIDEST_FIRST if each in found), None)
    kind = widest if dtype is None else dtype_name(dtype)
    with named(name, "range") as scope:
        inputs = [each if isinstance(each, Operand) else absent(kind) for each in bounds]
        return emit_op("Range", inputs, {"Tidx": dtype_object(kind)}, scope) if kind else opaque_op(*inputs)


@models("cast")
def cast(x: Value, dtype: Value, name: Value = None) -> Tensor | IndexedSlices:
    """Adds no op if the tensor has the dtype already."""
    if isinstance(x, IndexedSlices):
        return IndexedSlices(cast(x.values, dtype), x.indices, x.dense_shape)
    given, wanted = convert(x), dtype_name(dtype)
    if wanted is not None and given.dtype_ == wanted:
        return given
    is_needed = wanted is not None and given.dtype_ is not None
    result: Tensor = emit_op(
        "Cast", [given], {"DstT": dtype}, as_name(name, "Cast"), certain=is_needed, sure_of_kernels=is_needed
    )
    return result


def _caster(dtype: str) -> Callable[..., Tensor | IndexedSlices]:
    return lambda x, name=None: cast(x, dtype, name)


for _name, _dtype in {"float": "float32", "double": "float64", "int32": "int32", "int64": "int64"}.items():
    models(f"compat.v1.to_{_name}")(_caster(_dtype))


@models("matmul")
def _matmul(a: Value, b: Value, name: Value = None, **options: Value) -> Value:
    """The rank chooses between MatMul and BatchMatMulV2, so only what holds for both is sure."""
    with named(name, "MatMul") as scope:
        dtype = dtype_of([a, b]) or (None if sources_of([a, b]) else literal_dtype(a))
        if options.get("output_type") is not None:
            return opaque_op(a, b, name=scope, dtype=dtype_name(options["output_type"]), certain=True)
        kernels = runtime().catalog.kernels
        on_gpu = {"GPU" in dict(kernels(op, {"T": dtype}) or ()) for op in ("MatMul", "BatchMatMulV2")}
        is_sure = dtype not in (None, "bfloat16") and len(on_gpu) == 1
        return emit_op("MatMul", [a, b], {}, scope, sure_of_kernels=is_sure)


@models("add_n")
def add_n(inputs: Value, name: Value = None) -> Tensor:
    """A list of one tensor gives that tensor, so a list of unknown length may add no op."""
    if isinstance(inputs, list | tuple) and len(inputs) == 1 and inputs[0] is not MORE:
        return identity(convert(inputs[0]), name) if name else convert(inputs[0])
    is_sure = isinstance(inputs, list | tuple) and sum(item is not MORE for item in inputs) > 1
    total: Tensor = emit_op("AddN", [inputs], {}, as_name(name, "AddN"), certain=is_sure)
    return total
