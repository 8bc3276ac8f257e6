"""Records TensorFlow's op definitions and kernels, and the op behind each generated wrapper."""

from __future__ import annotations

import linecache
import re
from collections import defaultdict
from functools import lru_cache
from typing import Any, NamedTuple

import tensorflow as tf
from tensorflow.core.framework import op_def_pb2
from tensorflow.python.client import device_lib
from tensorflow.python.framework import c_api_util, kernels

from modules import IS_V1
from names import Names, signature, unwrap

DEVICE_TYPES = ["GPU", "CPU", "XLA_CPU"] if IS_V1 else ["GPU", "CPU"]
_OP_CALL = re.compile(r'_apply_op_helper\(\s*"(\w+)",([^)]*)\)')


@lru_cache(maxsize=None)
def op_defs() -> dict[str, Any]:
    api = c_api_util.c_api
    listed = op_def_pb2.OpList.FromString(api.TF_GetBuffer(api.TF_GetAllOpList()))
    return {op.name: op for op in listed.op}


def attr_value(value: Any) -> Any:
    """An AttrValue as JSON, or None for shapes, tensors and functions."""
    field = value.WhichOneof("value")
    if field == "list":
        return [_scalar(each.name, item) for each, items in value.list.ListFields() for item in items]
    return _scalar(field, getattr(value, field)) if field else None


def type_attrs(op: Any) -> dict[str, Any]:
    """The dtypes of an op in a graph."""
    return {a.name: attr_value(op.node_def.attr[a.name]) for a in op_defs()[op.type].attr if a.type == "type"}


def _scalar(field: str, value: Any) -> Any:
    if field == "type":
        try:
            return tf.as_dtype(value).name
        except (KeyError, TypeError):  # DT_INVALID, and types that only C++ knows.
            return None
    if field == "s":
        return value.decode("latin-1")
    return value if field in ("i", "f", "b") else None


def _arg(arg: Any) -> list[Any]:
    attrs = [name or None for name in (arg.type_attr, arg.number_attr, arg.type_list_attr)]
    return [arg.name, _scalar("type", arg.type), *attrs, arg.is_ref]


def _op(op: Any) -> list[Any]:
    attrs = {
        attr.name: [attr.type, attr.HasField("default_value"), attr_value(attr.default_value)]
        for attr in op.attr
    }
    return [[_arg(arg) for arg in op.input_arg], [_arg(arg) for arg in op.output_arg], attrs, op.is_stateful]


def _kernels_by_op(device_types: dict[str, str]) -> dict[str, list[Any]]:
    """The registered kernels of the given device types, each under the name that the mapping gives it."""
    by_op = defaultdict(list)
    for kernel in kernels.get_all_registered_kernels().kernel:
        if kernel.device_type in device_types:
            constraints: dict[str, list[Any]] = {}
            for each in kernel.constraint:
                values = [value for value in attr_value(each.allowed_values) or () if value is not None]
                constraints[each.name] = sorted(set(values) & set(constraints.get(each.name, values)))
            device_type = device_types[kernel.device_type]
            by_op[kernel.op].append([device_type, kernel.label, kernel.priority, constraints])
    return by_op


def _table(name: str, registered: list[Any]) -> list[Any]:
    constrained = {attr for kernel in registered for attr in kernel[3]}
    allowed = {
        attr.name: [value for value in attr_value(attr.allowed_values) if value is not None]
        for attr in op_defs()[name].attr
        if attr.name in constrained and attr.HasField("allowed_values")
    }
    return [sorted(registered, key=repr), allowed]


def _device_entries() -> dict[str, Any]:
    if IS_V1:
        device_lib.list_local_devices()  # XLA_CPU registers its kernels when the device is made.
    by_op = _kernels_by_op({name: name for name in (*DEVICE_TYPES, "DEFAULT")})
    by_op["AccumulateNV2"] = by_op["AssignAdd"]  # It has no kernel: TensorFlow rewrites it before placement.
    return {f"kernels:{name}": _table(name, by_op[name]) for name in op_defs()}


def _xla_entries() -> dict[str, Any]:
    """XLA registers its kernels, for every backend, the first time that anything is compiled."""
    if IS_V1:
        device_lib.list_local_devices()
    else:
        is_stable = "jit_compile" in signature(tf.function).parameters
        option = "jit_compile" if is_stable else "experimental_compile"
        tf.function(tf.negative, autograph=False, **{option: True})(tf.constant(1.0))
    by_op = _kernels_by_op({"XLA_CPU_JIT": "CPU", "XLA_GPU_JIT": "GPU"})
    return {f"xla:{name}": _table(name, each) for name, each in by_op.items() if name in op_defs()}


def wrapped_op(function: Any) -> tuple[str, dict[str, str]] | None:
    """The op that a generated wrapper makes, and the op's name for each parameter that Python renames."""
    code = unwrap(function).__code__
    if not re.search(r"/gen_\w+\.py$", code.co_filename):
        return None
    text = "".join(linecache.getlines(code.co_filename)[code.co_firstlineno - 1 :][:2000])
    start = text.find(f"def {code.co_name}(")
    call = _OP_CALL.search(text[start:].partition("\ndef ")[0])
    if not call or call.group(1) not in op_defs():
        return None
    op = op_defs()[call.group(1)]
    known = {each.name for each in (*op.input_arg, *op.attr)}
    pairs = re.findall(r"(\w+)=(\w+)", call.group(2))
    names = {parameter: key if key in known else key.rstrip("_") for key, parameter in pairs}
    return op.name, {parameter: key for parameter, key in names.items() if key != parameter}


def kernel_entries() -> dict[str, Any]:
    """Starts TensorFlow's threads, which a process forked afterwards would lack."""
    return {**_device_entries(), **_xla_entries(), "devices:": DEVICE_TYPES}


class Limited(NamedTuple):
    """The ops that do not run everywhere, whatever their dtypes."""

    narrow: set[str]  # A CPU, a GPU or XLA has no kernel.
    host_only: set[str]  # Only a CPU has one.


def limited_ops(entries: dict[str, Any]) -> Limited:
    found = Limited(set(), set())
    for name in set(op_defs()) - {"Switch", "Merge"}:  # XLA rewrites these two.
        device_types = {kernel[0] for kernel in entries[f"kernels:{name}"][0]}
        compiles = f"xla:{name}" in entries
        if not compiles or not ("DEFAULT" in device_types or {"CPU", "GPU"} <= device_types):
            found.narrow.add(name)
        if not compiles and device_types == {"CPU"}:
            found.host_only.add(name)
    return found


def entries(names: Names) -> dict[str, Any]:
    found = {f"op:{name}": _op(op) for name, op in op_defs().items()}
    for target, function in names.functions.items():
        wrapped = wrapped_op(function)
        if wrapped:
            found[f"wrapper:{target}"] = list(wrapped)
    return found
