"""Everyday functions whose ops depend on their arguments in ways that no template can hold."""

from __future__ import annotations

from placelint.interpreter.modelling import MORE, NOTHING, Unknown, Value, is_open, is_vague, more, sources_of
from placelint.tensorflow.runtime.dtypes import dtype_name, dtype_object, literal_dtype
from placelint.tensorflow.runtime.emitting import (
    absent,
    as_name,
    constant,
    convert,
    dtype_of,
    emit,
    emit_op,
    opaque,
    opaque_op,
)
from placelint.tensorflow.runtime.nest import leaves
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import after, colocated, named, on_device
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.tensors import IndexedSlices, Operand, Operation, Tensor
from placelint.tensorflow.runtime.variables import ResourceVariable

_WIDEST_FIRST = ("float64", "float32", "int64", "int32")


def _made_from(value: Value, dtype: Value, name: str) -> Value:
    if dtype is not None and dtype_name(dtype) is None:
        return opaque_op(name=name, certain=True)
    return constant(value, dtype_name(dtype), name)


@models("constant")
def _constant(value: Value, dtype: Value = None, name: Value = None) -> Value:
    return value if isinstance(value, Tensor) else _made_from(value, dtype, as_name(name, "Const"))


@models("convert_to_tensor", "python.framework.ops.convert_to_tensor")
def _convert_to_tensor(value: Value, dtype: Value = None, name: Value = None, **hints: Value) -> Value:
    dtype = next(
        (each for each in (dtype, hints.get("dtype_hint"), hints.get("preferred_dtype")) if each is not None),
        None,
    )
    if dtype is not None and dtype_name(dtype) is None and not isinstance(value, Operand):
        return opaque(value)
    return convert(value, dtype_name(dtype), as_name(name, "Const"))


@models("compat.v1.convert_to_tensor_or_indexed_slices")
def _convert_or_keep_slices(value: Value) -> Value:
    return value if isinstance(value, IndexedSlices | Unknown) else convert(value)


@models("is_tensor")
def _is_tensor(x: Value) -> Value:
    return x.derive("is a tensor") if isinstance(x, Unknown) else isinstance(x, Operand)


@models("get_static_value", "python.framework.tensor_util.constant_value")
def _get_static_value(tensor: Value) -> Value:
    value = tensor.constant_ if isinstance(tensor, Tensor) else tensor
    return value if type(value) in (bool, int, float) else Unknown("a tensor's value")


@models("as_dtype")
def _as_dtype(type_value: Value) -> Value:
    return dtype_object(dtype_name(type_value, keep_ref=True))


def _filler(default_name: str) -> Value:
    def fill(shape: Value, dtype: Value, name: Value = None) -> Value:
        if not isinstance(shape, Operand) and dtype_of(shape) is None:
            filled = _made_from(NOTHING, dtype, as_name(name, default_name))
            if isinstance(shape, list | tuple) and all(type(size) is int for size in shape):
                filled.shape_ = tuple(shape)
            return filled
        with named(name, default_name) as scope:
            return emit_op("Fill", [shape, _made_from(0, dtype, "Const")], {}, scope, sure_of_kernels=False)

    return fill


models("zeros")(_filler("zeros"))
models("ones")(_filler("ones"))


@models("compat.v1.placeholder")
def _placeholder(dtype: Value, shape: Value = None, name: Value = None) -> Value:
    made = emit("Placeholder", dtype=dtype, name=name)
    made.lacks_rank_ = shape is None
    return made


@models("range")
def _range(start: Value, limit: Value, delta: Value, dtype: Value = None, name: Value = None) -> Value:
    bounds = [0, start, delta] if limit is None else [start, limit, delta]
    found = {dtype_of(each) if isinstance(each, Operand) else literal_dtype(each) for each in bounds}
    widest = None if None in found else next((each for each in _WIDEST_FIRST if each in found), None)
    kind = widest if dtype is None else dtype_name(dtype)
    with named(name, "range") as scope:
        inputs = [each if isinstance(each, Operand) else absent(kind) for each in bounds]
        return emit_op("Range", inputs, {"Tidx": dtype_object(kind)}, scope) if kind else opaque_op(*inputs)


@models("compat.v1.placeholder_with_default")
def _placeholder_with_default(input: Value, name: Value = None) -> Value:
    return emit("PlaceholderWithDefault", input, name=name)


@models("identity")
def identity(input: Value, name: Value = None) -> Value:
    if isinstance(input, IndexedSlices):
        return IndexedSlices(identity(input.values), input.indices, input.dense_shape)
    return emit("Identity", input, name=name)


@models("cast")
def cast(x: Value, dtype: Value, name: Value = None) -> Value:
    if isinstance(x, IndexedSlices):
        return IndexedSlices(cast(x.values, dtype), x.indices, x.dense_shape)
    given, wanted = convert(x), dtype_name(dtype)
    if wanted is not None and given.dtype_ == wanted:
        return given
    is_needed = wanted is not None and given.dtype_ is not None
    return emit_op(
        "Cast", [given], {"DstT": dtype}, as_name(name, "Cast"), certain=is_needed, sure_of_kernels=is_needed
    )


def _caster(dtype: str) -> Value:
    return lambda x, name=None: cast(x, dtype, name)


for _name, _dtype in {"float": "float32", "double": "float64", "int32": "int32", "int64": "int64"}.items():
    models(f"compat.v1.to_{_name}")(_caster(_dtype))


def _measure(op: str) -> Value:
    # With a static shape it is a constant instead, which has other kernels.
    def measure(input: Value, name: Value = None, out_type: Value = None) -> Value:
        attrs = {} if op == "Rank" else {"out_type": out_type}
        return emit_op(op, [input], attrs, as_name(name, op), sure_of_kernels=False)

    return measure


for _op in ("Shape", "Size", "Rank"):
    models(_op.lower())(_measure(_op))


@models("shape_n")
def _shape_n(input: Value, name: Value = None, out_type: Value = None) -> Value:
    return emit("ShapeN", input, name=name, out_type=out_type)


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


@models("gather")
def gather(
    params: Value, indices: Value, name: Value = None, axis: Value = None, batch_dims: Value = 0
) -> Value:
    axis = batch_dims if axis is None else axis
    if is_vague(axis) or isinstance(params, Unknown):
        return opaque(params, indices, dtype=dtype_of(params))
    if isinstance(params, ResourceVariable) and type(axis) is int and axis == 0:
        return params.sparse_read(indices, name)
    rows = emit("GatherV2", params, indices, axis, name=name)
    rows.node_.attrs["axis"] = axis if type(axis) is int else None
    return rows


@models("gather_nd")
def _gather_nd(params: Value, indices: Value, name: Value = None, batch_dims: Value = 0) -> Value:
    if isinstance(params, Unknown) or type(batch_dims) is not int or batch_dims:
        return opaque(params, indices, dtype=dtype_of(params))
    if isinstance(params, ResourceVariable):
        return identity(emit("ResourceGatherNd", params.handle_, indices, dtype=params.dtype, name=name))
    return emit("GatherNd", params, indices, name=name)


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
def _stack(values: Value, name: Value = None) -> Value:
    return convert(values, name=as_name(name, "stack"))


@models("concat")
def _concat(values: Value, axis: Value, name: Value = None) -> Value:
    if isinstance(values, list | tuple) and len(values) == 1 and values[0] is not MORE:
        return identity(values[0], as_name(name, "concat"))
    is_sure = isinstance(values, list | tuple) and not is_open(values)
    return emit_op("ConcatV2", [values, axis], {}, as_name(name, "concat"), sure_of_kernels=is_sure)


@models("add_n")
def add_n(inputs: Value, name: Value = None) -> Value:
    if isinstance(inputs, list | tuple) and len(inputs) == 1 and inputs[0] is not MORE:
        return identity(convert(inputs[0]), name) if name else convert(inputs[0])
    is_sure = isinstance(inputs, list | tuple) and sum(item is not MORE for item in inputs) > 1
    return emit_op("AddN", [inputs], {}, as_name(name, "AddN"), certain=is_sure)


@models("group")
def group(inputs: Value, name: Value = None) -> Value:
    if runtime().graph.is_eager:
        return None
    parts = [getattr(part, "pending_", part) for part in leaves(inputs)]
    by_device: dict[str, list[Value]] = {}
    for part in parts:
        if isinstance(part, Tensor | Operation):
            by_device.setdefault(part.device, []).append(part)
    if any(isinstance(part, Unknown) for part in parts):
        waited = opaque(*parts)
        by_device.setdefault(waited.device, []).append(waited)
    with named(name, "group_deps") as scope:
        if len(by_device) == 1:
            return _wait_on(*by_device.popitem(), scope)
        with after([_wait_on(device, by_device[device], "NoOp") for device in sorted(by_device)]):
            return emit("NoOp", name=scope)


def _wait_on(device: str, parts: list[Value], name: str) -> Value:
    with on_device(device), after(parts):
        return emit_op("NoOp", [], {}, name, internal=name == "NoOp")


@models("python.ops.control_flow_ops.with_dependencies")
def with_dependencies(dependencies: Value, output_tensor: Value, name: Value = None) -> Value:
    if runtime().graph.is_eager:
        return output_tensor
    with colocated(output_tensor), after(dependencies):
        return identity(output_tensor, as_name(name, "control_dependency"))


@models("tuple")
def gated(tensors: Value, name: Value = None, control_inputs: Value = None) -> Value:
    if runtime().graph.is_eager:
        return tensors
    with named(name, "tuple"):
        gate = group([tensors, control_inputs])
        return [each if each is None or each is MORE else with_dependencies([gate], each) for each in tensors]


def _python_op(op: str) -> Value:
    def call_python(inp: Value, Tout: Value, name: Value = None) -> Value:
        is_list = isinstance(Tout, list | tuple)
        given = inp if isinstance(inp, list | tuple) else [more()]
        if runtime().graph.is_eager or isinstance(Tout, Unknown):
            return Unknown("a Python function's result")
        results = emit(op, given, Tout=Tout if is_list else [Tout], name=name)
        for result in results if isinstance(results, list) else ():
            if isinstance(result, Tensor):
                result.lacks_rank_ = True
        return results if is_list else results[0]

    return call_python


models("compat.v1.py_func", "numpy_function")(_python_op("PyFunc"))
models("py_function")(_python_op("EagerPyFunc"))
