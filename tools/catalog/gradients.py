"""Traces each registered gradient function on an op whose inputs are placeholders."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from typing import Any

import tensorflow as tf
from tensorflow.python.framework import op_def_library, ops

from registry import attr_value, op_defs
from tracing import group_by_arg

_PLUMBING = ("Const", "Identity", "Reshape", "ExpandDims", "Squeeze", "Placeholder")
_SHAPES = (None, [3, 3], [3, 3, 3, 3], [3], [])
_INDEX_VALUES = (None, 0, 1, [0], [1, 1])  # None is a placeholder.
_REQUIRED_ATTRS = {"int": 2, "float": 0.5, "bool": False, "string": "a", "shape": None, "list(float)": [0.5]}
_NAMED_ATTRS = {
    "padding": "SAME", "equation": "ij,jk->ik", "num": 3, "num_split": 3, "interpolation": "NEAREST",
    "pooling_ratio": [1.0, 1.5, 1.5, 1.0], "row_partition_types": ["ROW_SPLITS", "ROW_SPLITS"],
}  # fmt: skip


def differentiable_ops() -> list[str]:
    return sorted(set(ops._gradient_registry.list()) & set(op_defs()))


def entry(name: str) -> list[Any]:
    """Whether a gradient reaches each input, the ops that always compute it, and whether it is sparse."""
    definition, function = op_defs()[name], ops._gradient_registry.lookup(name)
    count = len(definition.input_arg)
    if function is None:
        return [[False] * count, [[]] * count, False]
    traces = []
    for setting in _settings(definition):
        with suppress(Exception), tf.Graph().as_default():  # Most guesses suit only some ops.
            traces.append(_trace(definition, function, *setting))
    if not traces:
        return untraced(name)
    chains = [[each[index] for each, _ in traces if each[index] is not None] for index in range(count)]
    steps = [_shared(each) for each in chains]
    return [[bool(each) for each in chains], steps, any(sparse for _, sparse in traces)]


def untraced(name: str) -> list[Any]:
    return [None, [[]] * len(op_defs()[name].input_arg), False]


def _shared(chains: list[list[str]]) -> list[str]:
    shared: list[str] = []
    for op in chains[0] if chains else ():
        if all(chain.count(op) > shared.count(op) for chain in chains):
            shared.append(op)
    return shared


def _settings(definition: Any) -> Iterator[tuple[Any, Any, str, dict[str, Any]]]:
    types = [_input_dtype(definition, arg, "float32") for arg in definition.input_arg]
    for shape, index in product(_SHAPES, _INDEX_VALUES if {"int32", "int64"} & set(types) else [None]):
        yield shape, index, "float32", {}
    for dtype in ("float16", "float64"):
        yield None, None, dtype, {}
    for attr in definition.attr:
        if attr.type == "bool":
            yield None, None, "float32", {attr.name: not attr.default_value.b}


def _attr_dtype(attr: Any, dtype: str) -> str:
    allowed, default = attr_value(attr.allowed_values), attr_value(attr.default_value)
    if attr.name.lower() in ("tindices", "tidx", "index", "tlabels") and not allowed:
        return "int32"
    if not allowed or dtype in allowed:
        return dtype
    return default or ("int32" if "int32" in allowed else allowed[0])


def _input_dtype(definition: Any, arg: Any, dtype: str) -> str:
    attr = next((each for each in definition.attr if each.name == arg.type_attr), None)
    return _attr_dtype(attr, dtype) if attr else tf.as_dtype(arg.type or dtype).name


def _make_op(definition: Any, shape: Any, index: Any, dtype: str, attrs: dict[str, Any]) -> Any:
    def tensor(kind: str) -> Any:
        if kind in ("int32", "int64") and index is not None:
            return tf.constant(index, kind)
        return tf.compat.v1.placeholder(kind, shape if kind == dtype else None)

    keywords, inferred = dict(attrs), set()
    for arg in definition.input_arg:
        kind = _input_dtype(definition, arg, dtype)
        is_list = arg.number_attr or arg.type_list_attr
        keywords[arg.name] = [tensor(kind), tensor(kind)] if is_list else tensor(kind)
        inferred |= {arg.type_attr, arg.number_attr, arg.type_list_attr}
    for attr in definition.attr:
        if attr.name not in inferred:
            has_default = attr.HasField("default_value")
            keywords.setdefault(attr.name, None if has_default else _required_attr(definition, attr, dtype))
    library = op_def_library
    if hasattr(library, "OpDefLibrary"):
        library = library.OpDefLibrary()
        library.add_op(definition)
    return library._apply_op_helper(definition.name, **keywords)[2]


def _required_attr(definition: Any, attr: Any, dtype: str) -> Any:
    if attr.name in _NAMED_ATTRS:
        return _NAMED_ATTRS[attr.name]
    if attr.type in ("type", "list(type)"):
        return tf.as_dtype(_attr_dtype(attr, dtype)) if attr.type == "type" else [tf.as_dtype(dtype)]
    if attr.type == "list(int)":
        return [1] * (5 if "3D" in definition.name or "Volume" in definition.name else 4)
    return (attr_value(attr.allowed_values) or [_REQUIRED_ATTRS[attr.type]])[0]


def _trace(definition: Any, function: Any, *setting: Any) -> tuple[list[list[str] | None], bool]:
    op = _make_op(definition, *setting)
    incoming = [tf.compat.v1.placeholder(each.dtype, each.shape) for each in op.outputs]
    first = len(op.graph.get_operations())
    returned = function(op, *incoming)
    flat = list(returned) if isinstance(returned, (list, tuple)) else [returned]
    made = op.graph.get_operations()[first:]
    chains: list[list[str] | None] = []
    for each in group_by_arg(definition.input_arg, op.node_def.attr, flat):
        gradient = each[0] if isinstance(each, list) else each
        is_tensor = isinstance(gradient, (tf.Tensor, tf.IndexedSlices))
        chains.append(_chain(gradient, made, setting[2]) if is_tensor else None)
    return chains, any(isinstance(each, tf.IndexedSlices) for each in flat)


def _chain(gradient: Any, made: list[Any], dtype: str) -> list[str]:
    """The ops of the working dtype that feed a gradient, in creation order."""
    needed = {(gradient.values if isinstance(gradient, tf.IndexedSlices) else gradient).op.name}
    chain = []
    for op in reversed(made):
        if op.name in needed:
            needed |= {each.op.name for each in op.inputs if each.dtype.is_floating}
            attrs = op.node_def.attr
            main = next((attrs[name] for name in ("T", "dtype", "Tparams", "SrcT") if name in attrs), None)
            if op.type not in _PLUMBING and main is not None and attr_value(main) == dtype:
                chain.append(op.type)
    return chain[::-1]
