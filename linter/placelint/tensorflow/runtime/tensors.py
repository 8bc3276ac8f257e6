"""Tensors and operations as the user's code sees them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING

from placelint.graph.devices import ANYWHERE
from placelint.graph.nodes import Node, Output
from placelint.interpreter.modelling import (
    NOTHING,
    Declined,
    Model,
    Shape,
    Staged,
    TensorValue,
    Unknown,
    Value,
    current,
    is_vague,
    more,
)
from placelint.source import HOLE
from placelint.tensorflow.runtime.dtypes import DType, base_dtype, dtype_object
from placelint.tensorflow.runtime.eager import device_of
from placelint.tensorflow.runtime.graph_builder import OPAQUE, GraphBuilder, device_text
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.state import api, runtime

if TYPE_CHECKING:
    from placelint.tensorflow.runtime.graphs import Graph


_base_dtype = cache(base_dtype)
DEVICE_SETTERS = ("_set_device", "_set_device_from_string")


def _binary(op: str, name: str, *, reflected: bool = False) -> Callable[[Value, Value], Value]:
    def operator(self: Value, other: Value) -> Value:
        return api(f"raw_ops.{op}")(*((other, self) if reflected else (self, other)), name=name)

    return operator


def _unary(op: str) -> Callable[[Value], Value]:
    return lambda self: api(f"raw_ops.{op}")(self)


class Operand(Staged):
    """Anything that arithmetic turns into ops."""

    def as_tensor_(self) -> Tensor:
        raise Declined("the object cannot be converted to a tensor")

    def _is_staged_(self) -> bool:
        return runtime().graph.stages_conditions

    def _truth_(self) -> Unknown:
        return Unknown(TensorValue())

    def __add__(self, other: Value) -> Value:
        # Only Add joins strings.
        is_text = getattr(self, "dtype_", None) == "string"
        op = "AddV2" if runtime().behaviour.plus_makes_add_v2 and not is_text else "Add"
        return api(f"raw_ops.{op}")(self, other, name="add")

    def __truediv__(self, other: Value) -> Value:
        return api("compat.v1.truediv")(self, other)

    def __rtruediv__(self, other: Value) -> Value:
        return api("compat.v1.truediv")(other, self)

    def __floordiv__(self, other: Value) -> Value:
        return api("compat.v1.floordiv")(self, other)

    def __rfloordiv__(self, other: Value) -> Value:
        return api("compat.v1.floordiv")(other, self)

    def __abs__(self) -> Value:
        return api("abs")(self)

    __radd__ = __add__
    __sub__, __rsub__ = _binary("Sub", "sub"), _binary("Sub", "sub", reflected=True)
    __mul__, __rmul__ = _binary("Mul", "mul"), _binary("Mul", "mul", reflected=True)
    __pow__, __rpow__ = _binary("Pow", "pow"), _binary("Pow", "pow", reflected=True)
    __mod__, __rmod__ = _binary("FloorMod", "mod"), _binary("FloorMod", "mod", reflected=True)
    __matmul__, __rmatmul__ = _binary("MatMul", "matmul"), _binary("MatMul", "matmul", reflected=True)
    __and__ = __rand__ = _binary("LogicalAnd", "and")
    __or__ = __ror__ = _binary("LogicalOr", "or")
    __lt__, __le__ = _binary("Less", "Less"), _binary("LessEqual", "LessEqual")
    __gt__, __ge__ = _binary("Greater", "Greater"), _binary("GreaterEqual", "GreaterEqual")
    __neg__, __invert__ = _unary("Neg"), _unary("LogicalNot")

    def __eq__(self, other: object) -> Value:
        by_value = isinstance(other, int | float | str) or type(self) is type(other) is Tensor
        if self is other or not by_value or not runtime().tensor_equality:
            return self is other
        return api("raw_ops.Equal")(self, other)

    def __hash__(self) -> int:
        return id(self) >> 4

    def __getitem__(self, _index: Value) -> Value:
        return api("raw_ops.StridedSlice")(self, [0], [0], [1], name="strided_slice")

    def __iter__(self) -> Iterator[Value]:
        return iter((self[0], more()))

    def __repr__(self) -> str:
        return HOLE

    def __format__(self, _spec: str) -> str:
        return HOLE

    @cached_property
    def shape(self) -> Unknown:
        return Unknown(Shape())

    def get_shape(self) -> Unknown:
        return self.shape

    def set_shape(self, shape: Value) -> None:
        pass

    def numpy(self) -> Unknown:
        return Unknown(TensorValue())

    def ref(self) -> TensorReference:
        return TensorReference(self)

    experimental_ref = ref

    def eval(self, feed_dict: Value = None, session: Value = None) -> Unknown:
        return run_in_session(self, feed_dict, session)


class TensorReference(Model):
    """What `ref()` returns: a hashable stand-in for a tensor or a variable."""

    def __init__(self, target: Operand) -> None:
        self.target_ = target

    def deref(self) -> Operand:
        return self.target_

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TensorReference) and other.target_ is self.target_

    def __hash__(self) -> int:
        return hash(self.target_)


@models("Tensor", "python.framework.tensor.Tensor")
class Tensor(Operand):
    """`tf.Tensor`, symbolic or eager: one output of an op."""

    constant_: Value = NOTHING  # The Python value that it was made from.
    shape_: tuple[int, ...] | None = None  # Known only where the source spells it out.
    lacks_rank_ = False  # TensorFlow surely cannot infer its rank.

    def __init__(self, graph: GraphBuilder, output: Output) -> None:
        self.graph_ = graph
        self.output_ = output
        self.node_, position = output
        self.dtype_ = _base_dtype(self.node_.dtypes[position])

    def as_tensor_(self) -> Tensor:
        return self

    @property
    def numpy(self) -> Callable[[], Unknown]:
        """A symbolic tensor lacks it, which is how programs tell that they are being traced."""
        if not (self.graph_.is_eager or runtime().graph.is_eager):
            error = AttributeError("numpy")
            if current().recovers_from(error):
                current().throw(error)
        return super().numpy

    def set_shape(self, shape: Value) -> None:
        self.lacks_rank_ = False

    def _escape_(self) -> None:
        self.lacks_rank_ = False

    @property
    def op(self) -> Operation:
        return operation(self.graph_, self.node_)

    def consumers(self) -> list[Unknown]:
        """Models make only the ops that matter to placement, so the real list may differ."""
        current().spend(len(self.graph_.nodes) // 16)
        users = [node for node in self.graph_.nodes if self.output_ in node.inputs]
        return [unidentified_operation(users), more()]

    @property
    def name(self) -> str:
        return f"{self.node_.name}:{self.output_.position}"

    @property
    def dtype(self) -> DType | Unknown:
        return dtype_object(self.output_.dtype)

    @property
    def device(self) -> str:
        return self.op.device

    @property
    def graph(self) -> Graph:
        return self.op.graph


class _ByGraph(type):
    """One model serves both of TensorFlow's classes of tensor, so its graph says which it belongs to."""

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, Tensor) and instance.graph_.is_eager == (cls is _EagerTensor)


@models("python.framework.ops.EagerTensor")
class _EagerTensor(Model, metaclass=_ByGraph):
    """The class of tensors that hold a value."""


@models("python.framework.ops.SymbolicTensor")
class _SymbolicTensor(Model, metaclass=_ByGraph):
    """The class of a graph's tensors."""


@models("is_symbolic_tensor")
def _is_symbolic_tensor(tensor: Value) -> Value:
    if isinstance(tensor, Unknown):
        return tensor.derive("is symbolic")
    return isinstance(tensor, _SymbolicTensor)


@models("Operation")
class Operation(Model):
    """`tf.Operation`: one op of a graph."""

    def __init__(self, graph: GraphBuilder, node: Node) -> None:
        self.graph_ = graph
        self.node_ = node

    @property
    def name(self) -> str:
        return self.node_.name

    @property
    def type(self) -> str:
        return HOLE if self.node_.op == OPAQUE else self.node_.op

    op = type  # A device function may treat its argument as a NodeDef.

    @property
    def device(self) -> str:
        if self.graph_.is_eager:
            return device_text(device_of(self.node_))
        return self.node_.malformed or device_text(self.node_.requested)

    @property
    def node_def(self) -> NodeDef:
        return NodeDef(self)

    @property
    def inputs(self) -> list[Tensor]:
        return [tensor(self.graph_, output) for output in self.node_.inputs]

    @property
    def outputs(self) -> list[Tensor]:
        return [tensor(self.graph_, Output(self.node_, index)) for index in range(len(self.node_.dtypes))]

    def values(self) -> tuple[Tensor, ...]:
        return tuple(self.outputs)

    @property
    def graph(self) -> Graph:
        graph: Graph = api("Graph").of_(self.graph_)
        return graph

    def get_attr(self, name: Value) -> DType | Unknown:
        if isinstance(name, str) and name in ("T", "dtype"):
            return dtype_object(self.node_.attrs.get(name))
        return Unknown("an op's attribute")

    def colocation_groups(self) -> list[bytes]:
        return [f"loc:@{anchor.name}".encode() for anchor in self.node_.colocated_with or (self.node_,)]

    def _set_device(self, device: Value) -> None:
        api("DeviceSpec").assign_(self.node_, device)

    _set_device_from_string = _set_device

    def _clear_attr(self, attr_name: Value) -> None:
        if attr_name == "_class" or is_vague(attr_name):
            self.node_.colocated_with, self.node_.colocation_scopes = (), ()

    def _set_attr(self, attr_name: Value, attr_value: Value) -> None:
        """The new anchors of a `_class` are in a proto that is not followed."""
        self._clear_attr(attr_name)

    def run(self, feed_dict: Value = None, session: Value = None) -> None:
        run_in_session(self, feed_dict, session)

    def __repr__(self) -> str:
        return HOLE


class NodeDef(Model):
    """`op.node_def`. It is a copy, so to write to it changes no op."""

    def __init__(self, op: Operation) -> None:
        self.name, self.op, self.device = op.name, op.type, op.device
        self.attr = _AttrMap(op.node_)


class _AttrMap(Model):
    """A NodeDef's `attr`. Like any proto map, it answers for a missing key with an empty value."""

    def __init__(self, node: Node) -> None:
        self.node_ = node

    def __contains__(self, name: Value) -> Value:
        definition = runtime().catalog.op(self.node_.op)
        # TensorFlow adds attributes that begin with an underscore to any op.
        if definition is None or not isinstance(name, str) or is_vague(name) or name.startswith("_"):
            return Unknown("whether an op has an attribute")
        return name in definition.attrs

    def __getitem__(self, name: Value) -> Unknown:
        value = Unknown("an op's attribute")
        is_there = self.__contains__(name)
        if is_there is False:
            value.derived["type"] = 0
        elif is_there is True and name in ("T", "dtype"):
            value.derived["type"] = dtype_object(self.node_.attrs.get(name)).as_datatype_enum
        return value


def unsettle_devices(nodes: Sequence[Node]) -> None:
    """Any of the ops may have been given another device."""
    current().spend(len(nodes) // 16)
    for node in nodes:
        node.requested, node.malformed = ANYWHERE, None


def unidentified_operation(candidates: Sequence[Node], device: str | None = None) -> Unknown:
    """One of these ops, or one that no model made. To give it a device unsettles the devices of all."""
    op = Unknown("an op of the graph")
    op.derived.update(dict.fromkeys(DEVICE_SETTERS, lambda _device: unsettle_devices(candidates)))
    if device is not None:
        op.derived["device"] = device
    return op


@models("IndexedSlices")
class IndexedSlices(Operand):
    """`tf.IndexedSlices`, the sparse gradient of a gather."""

    def __init__(self, values: Value, indices: Value, dense_shape: Value = None) -> None:
        self.values = values
        self.indices = indices
        self.dense_shape = dense_shape

    def as_tensor_(self) -> Tensor:
        dense: Tensor = api("raw_ops.UnsortedSegmentSum")(self.values, self.indices, 0)
        return dense

    def __neg__(self) -> IndexedSlices:
        return IndexedSlices(-self.values, self.indices, self.dense_shape)

    def __getattr__(self, name: str) -> Value:
        if name in ("op", "name", "dtype", "device", "graph"):
            return getattr(self.values, name)
        raise AttributeError(name)


def tensor(graph: GraphBuilder, output: Output) -> Tensor:
    found = graph.tensors.get(output)
    if found is None:
        found = graph.tensors[output] = Tensor(graph, output)
    return found


def operation(graph: GraphBuilder, node: Node) -> Operation:
    found = graph.operations.get(node)
    if found is None:
        found = graph.operations[node] = Operation(graph, node)
    return found


def run_in_session(fetch: Value, feeds: Value, session: Value) -> Unknown:
    sessions = runtime().sessions
    if session is None and sessions:
        session = sessions[-1]
    if isinstance(session, api("compat.v1.Session")):
        session.run_(fetch, feeds)
    return Unknown(TensorValue())
