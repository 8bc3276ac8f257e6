"""`tf.constant`, and the other functions that turn Python's values into tensors and back."""

from __future__ import annotations

from placelint.interpreter.modelling import Declined, TensorValue, Unknown, Value, is_user_class
from placelint.tensorflow.runtime.dtypes import DType, dtype_name, dtype_object
from placelint.tensorflow.runtime.emitting import (
    Conversions,
    as_name,
    constant,
    convert,
    opaque,
    opaque_op,
)
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.tensors import IndexedSlices, Operand, Tensor


def constant_of(value: Value, dtype: Value, name: str) -> Tensor:
    """A constant, or an op with unknown kernels if the dtype that was asked for is unknown."""
    if dtype is not None and dtype_name(dtype) is None:
        return opaque_op(name=name, certain=True)
    return constant(value, dtype_name(dtype), name)


@models("constant")
def _constant(value: Value, dtype: Value = None, name: Value = None) -> Tensor:
    return value if isinstance(value, Tensor) else constant_of(value, dtype, as_name(name, "Const"))


@models("convert_to_tensor", "python.framework.ops.convert_to_tensor")
def _convert_to_tensor(value: Value, dtype: Value = None, name: Value = None, **hints: Value) -> Tensor:
    dtype = next(
        (each for each in (dtype, hints.get("dtype_hint"), hints.get("preferred_dtype")) if each is not None),
        None,
    )
    if dtype is not None and dtype_name(dtype) is None and not isinstance(value, Operand):
        return opaque(value)
    return convert(value, dtype_name(dtype), as_name(name, "Const"))


@models("compat.v1.convert_to_tensor_or_indexed_slices")
def _convert_or_keep_slices(value: Value) -> IndexedSlices | Tensor | Unknown:
    return value if isinstance(value, IndexedSlices | Unknown) else convert(value)


@models("is_tensor")
def _is_tensor(x: Value) -> Value:
    return x.derive("is a tensor") if isinstance(x, Unknown) else isinstance(x, Operand)


@models("get_static_value", "python.framework.tensor_util.constant_value")
def _get_static_value(tensor: Value) -> Value:
    value = tensor.constant_ if isinstance(tensor, Tensor) else tensor
    return value if type(value) in (bool, int, float) else Unknown(TensorValue())


models("DType")(DType)


@models("as_dtype")
def _as_dtype(type_value: Value) -> DType | Unknown:
    return dtype_object(dtype_name(type_value, keep_ref=True))


@models("register_tensor_conversion_function")
def _register_conversion(base_type: Value, conversion_func: Value) -> None:
    kinds = base_type if isinstance(base_type, tuple) else [base_type]
    if not all(isinstance(kind, type) and is_user_class(kind) for kind in kinds):
        raise Declined("the class is not the program's own")
    runtime().state(Conversions).extend((kind, conversion_func) for kind in kinds)
