"""Calls one function in a fresh graph and writes down the ops that it makes."""

from __future__ import annotations

import inspect
import math
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf
from tensorflow.python.framework.func_graph import FuncGraph
from tensorflow.python.ops import control_flow_util

from arguments import OMITTED, Data, Literal, Repeated
from modules import IS_V1
from registry import attr_value, op_defs

UNKNOWN = ["unknown"]
LAYOUT = "data_format"
_MOST_STEPS = 250
_BOOKKEEPING = ("cond_context", "while_context")


class Call(NamedTuple):
    arguments: dict[str, Any]
    dtype: str
    rank: int
    size: int = 3  # Of every dimension.
    known: str = "shape"  # Or "value", "batchless", "rank", "nothing"; "array" and "list" are not tensors.
    is_aliased: bool = False  # Arguments of one kind are the very same tensor.
    fill: tuple[int, int] = (1, 0)  # Static data: the first argument's value, and the step to the next's.
    literals: str = "python"  # Or "constant", or "placeholder".
    context: str = "graph"  # Or "function", or "other control flow".
    fixed: tuple[str, ...] = ()  # The arguments that choose a case, and so are not varied.

    def given(self, name: str, value: Any) -> Call:
        return self._replace(arguments={**self.arguments, name: value})


class TracedOp(NamedTuple):
    op: str
    name: str
    inputs: list[Any]
    types: dict[str, Any]  # Every type attr.
    attrs: dict[str, Any]  # Output counts, and other attrs that choose a kernel or that a kernel may refuse.
    colocate: list[Any]
    device: str | None
    calls_function: bool


class Trace(NamedTuple):
    steps: list[TracedOp]
    tensors: dict[str, tuple[str, bool]]  # The dtype of each tensor argument, and whether it is a list.
    used: set[str]
    result: Any
    result_types: Any  # The result, with dtypes in place of references.
    collection: str | None
    is_plain: bool  # A template can express it: it has no loop, variable or unusual collection.

    def skeleton(self) -> str:
        """Everything but the dtypes."""
        return repr([(s.op, s.inputs, s.attrs, s.colocate, s.device) for s in self.steps] + [self.result])


class Tracer:
    def __init__(self, function: Any, signature: inspect.Signature) -> None:
        self._function = function
        self.parameters = {
            name: each for name, each in signature.parameters.items() if each.kind != each.VAR_KEYWORD
        }

    def trace(self, call: Call) -> Trace | None:
        """None if TensorFlow refuses the call."""
        usual_control_flow = control_flow_util.ENABLE_CONTROL_FLOW_V2
        control_flow_util.ENABLE_CONTROL_FLOW_V2 = (call.context == "other control flow") == IS_V1
        graph = FuncGraph("traced") if call.context == "function" else tf.Graph()
        try:
            with graph.as_default():
                given = {name: value for name, value in call.arguments.items() if value is not OMITTED}
                values = _build_all(given, call)
                first = len(graph.get_operations())
                result = self._invoke(values)
        except Exception:
            return None
        finally:
            control_flow_util.ENABLE_CONTROL_FLOW_V2 = usual_control_flow
        return _Recorder(values, _inputs_first(graph.get_operations()[first:])).trace(result, graph)

    def plain_trace(self, call: Call) -> Trace | None:
        trace = self.trace(call)
        return trace if trace and trace.is_plain else None

    def _invoke(self, values: dict[str, Any]) -> Any:
        keywords, positional = dict(values), []
        names = list(self.parameters)
        for index, name in enumerate(names):
            if self.parameters[name].kind == inspect.Parameter.VAR_POSITIONAL:
                positional = [*map(keywords.pop, names[:index]), *keywords.pop(name)]
        return self._function(*positional, **keywords)


def _build_all(given: dict[str, Any], call: Call) -> dict[str, Any]:
    values, first = {}, {}
    for index, (name, value) in enumerate(given.items()):
        values[name] = _build(value, call, call.fill[0] + index * call.fill[1])
        if call.is_aliased and isinstance(value, Data):
            values[name] = first.setdefault(value, values[name])
    return values


def _build(value: Any, call: Call, fill: int) -> Any:
    if isinstance(value, Repeated):
        value = Literal([value.item] * call.rank)
    if not isinstance(value, (Data, Literal)):
        return tf.as_dtype(call.dtype) if isinstance(value, str) and value == "$T" else value
    dtype = tf.as_dtype(call.dtype if value.dtype == "$T" else value.dtype)
    if isinstance(value, Literal):
        if call.literals == "placeholder":
            return tf.compat.v1.placeholder(dtype, np.shape(value.value), name="argument")
        plain = math.ceil(value.value) if dtype.is_integer and isinstance(value.value, float) else value.value
        return plain if call.literals == "python" else tf.constant(plain, dtype, name="argument")
    if value.count is not None:
        return [_build(value._replace(count=None), call, fill) for _ in range(value.count)]
    rank = call.rank if value.rank is None else value.rank + (call.rank if value.rank < 0 else 0)
    if value.kind != "dense":
        return (_sparse if value.kind == "sparse" else _ragged)(value, rank, call, fill)
    shape = [call.size] * rank
    if call.known in ("value", "array", "list"):
        filled = np.full(shape, b"1" if dtype == tf.string else fill).astype(dtype.as_numpy_dtype)
        if call.known == "value":
            return tf.constant(filled, dtype, name="argument")
        return filled if call.known == "array" else filled.tolist()
    static = {"shape": shape, "batchless": [None, *shape[1:]][:rank], "rank": [None] * rank, "nothing": None}
    return tf.compat.v1.placeholder(dtype, static[call.known], name="argument")


def _flat(dtype: str, call: Call, fill: int) -> Any:
    """The values of a composite tensor."""
    known = "value" if call.known in ("array", "list") else call.known
    return _build(Data(dtype, 1), call._replace(known=known), fill)


def _sparse(value: Data, rank: int, call: Call, fill: int) -> Any:
    rank = max(rank, 1)  # A sparse scalar crashes some ops' shape functions.
    indices = tf.compat.v1.placeholder(tf.int64, [None, None if call.known == "nothing" else rank])
    if call.known in ("batchless", "rank", "nothing"):
        shape = tf.compat.v1.placeholder(tf.int64, indices.shape[1:])
    else:
        shape = tf.constant([call.size] * rank, tf.int64)
    return tf.SparseTensor(indices, _flat(value.dtype, call, fill), shape)


def _ragged(value: Data, rank: int, call: Call, fill: int) -> Any:
    made = _flat(value.dtype, call, fill)
    for _ in range(1 if rank <= 2 else 2):
        splits = tf.compat.v1.placeholder(tf.int64, [call.size + 1 if call.known == "shape" else None])
        made = tf.RaggedTensor.from_row_splits(made, splits, validate=False)
    return made


def _parts(value: Any) -> list[Any]:
    """A composite tensor's dense tensors, with its values second; empty for anything else."""
    if isinstance(value, tf.SparseTensor):
        return [value.indices, value.values, value.dense_shape]
    return [value.row_splits, value.flat_values] if isinstance(value, tf.RaggedTensor) else []


def group_by_arg(args: Any, attrs: Any, flat: list[Any]) -> list[Any]:
    """Splits an op's flat inputs into one entry for each Arg, with a Python list for a list Arg."""
    rest, grouped = iter(flat), []
    for arg in args:
        if arg.number_attr or arg.type_list_attr:
            count = attrs[arg.number_attr].i if arg.number_attr else len(attrs[arg.type_list_attr].list.type)
            grouped.append([next(rest) for _ in range(count)])
        else:
            grouped.append(next(rest))
    return grouped


def _inputs_first(ops: list[Any]) -> list[Any]:
    """A v1 `cond` makes each Switch after the op that reads it."""
    waiting, ordered = {op.name for op in ops}, []

    def visit(op: Any) -> None:
        if op.name in waiting:
            waiting.remove(op.name)
            for each in op.inputs:
                visit(each.op)
            ordered.append(op)

    for op in ops:
        visit(op)
    return ordered


class _Recorder:
    def __init__(self, values: dict[str, Any], ops: list[Any]) -> None:
        self._ops = ops
        self._refs: dict[str, tuple[Any, ...]] = {}
        self._tensors: dict[str, tuple[str, bool]] = {}
        self._lists: dict[str, list[Any]] = {}
        self._used: set[str] = set()
        self._is_wired = True
        for name, value in values.items():
            if isinstance(value, tf.Tensor):
                self._refs[value.name] = ("param", name)
                self._tensors[name] = (value.dtype.name, False)
            elif _parts(value):
                self._refs.update({part.name: ("part", name, at) for at, part in enumerate(_parts(value))})
                self._tensors[name] = (value.dtype.name, False)
            elif isinstance(value, list) and value and isinstance(value[0], tf.Tensor):
                self._lists[name] = [("item", name, index) for index in range(len(value))]
                self._refs.update({item.name: ("item", name, index) for index, item in enumerate(value)})
                self._tensors[name] = (value[0].dtype.name, True)

    def trace(self, result: Any, graph: Any) -> Trace:
        collections = [key for key in graph.get_all_collection_keys() if key not in _BOOKKEEPING]
        steps = []
        for index, op in enumerate(self._ops):
            steps.append(self._step(op))
            self._refs.update({f"{op.name}:0": ("step", index, 0), op.name: ("op", index)})
            self._refs.update({each.name: ("step", index, each.value_index) for each in op.outputs})
        references = _map_result(result, lambda each: self._ref(each.name))
        types = _map_result(result, lambda each: each.dtype.name if isinstance(each, tf.Tensor) else "op")
        is_plain = (
            self._is_wired
            and collections in ([], ["losses"], ["summaries"])
            and len(steps) <= _MOST_STEPS
            and (bool(steps) or references != UNKNOWN)
        )
        collection = next(iter(collections), None)
        return Trace(steps, self._tensors, self._used, references, types, collection, is_plain)

    def _ref(self, name: str) -> tuple[Any, ...]:
        if name not in self._refs:  # A loop's back edge.
            self._is_wired = False
            return ("step", None, None)
        ref = self._refs[name]
        if ref[0] in ("param", "item", "part"):
            self._used.add(ref[1])
        return ref

    def _step(self, op: Any) -> TracedOp:
        if op.type not in op_defs():  # A call of a function by its name.
            self._is_wired = False
            return TracedOp(op.type, op.name, [], {}, {}, [], None, True)
        definition, attrs = op_defs()[op.type], op.node_def.attr
        inputs = group_by_arg(definition.input_arg, attrs, [self._ref(each.name) for each in op.inputs])
        for name, items in self._lists.items():
            inputs = [[("param", name)] if each == items else each for each in inputs]
        types = {each.name: attr_value(attrs[each.name]) for each in definition.attr if "type" in each.type}
        counts = {arg.number_attr for arg in definition.output_arg}
        counts -= {"", *(arg.number_attr for arg in definition.input_arg)}
        kept = {name: attr_value(attrs[name]) for name in sorted(counts | ({"_kernel", LAYOUT} & set(attrs)))}
        anchors = attr_value(attrs["_class"]) if "_class" in attrs else []
        colocate = [self._ref(anchor[len("loc:@") :] + ":0") for anchor in anchors]
        calls_function = any("func" in each.type for each in definition.attr)
        return TracedOp(op.type, op.name, inputs, types, kept, colocate, op.device or None, calls_function)


def _map_result(result: Any, convert: Any) -> Any:
    if result is None:
        return None
    if isinstance(result, (tf.Tensor, tf.Operation)):
        return convert(result)
    if _parts(result):
        kind = "sparse" if isinstance(result, tf.SparseTensor) else "ragged"
        return {"kind": kind, "items": [convert(part) for part in _parts(result)], "fields": None}
    if not isinstance(result, (list, tuple)):
        return UNKNOWN
    items = [_map_result(each, convert) for each in result]
    if UNKNOWN in items:
        return UNKNOWN
    return {
        "kind": "list" if isinstance(result, list) else "tuple",
        "items": items,
        "fields": getattr(result, "_fields", None),
    }
