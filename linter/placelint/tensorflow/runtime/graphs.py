"""`tf.Graph` and its collections."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from placelint.graph.nodes import Node
from placelint.interpreter.modelling import MORE, Model, Unknown, Value, current, is_vague, more
from placelint.source import HOLE
from placelint.tensorflow.runtime.gradient_overrides import GradientOverrides
from placelint.tensorflow.runtime.graph_builder import GraphBuilder
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import Scope, after, named, users_colocation, users_device_scope
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.tensors import Operation, Tensor, operation, unidentified_operation

_PATTERN_CHARACTERS = frozenset("\\^$*+?{}[]|()" + HOLE)


@models("Graph")
class Graph(Model):
    """`tf.Graph`: the user's handle on a graph under construction."""

    def __init__(self) -> None:
        self.graph_ = runtime().new_graph()
        self.graph_.model = self

    @staticmethod
    def of_(graph: GraphBuilder) -> Graph:
        if graph.model is None:
            graph.model = Graph.__new__(Graph)
            graph.model.graph_ = graph
        return graph.model

    def _escape_(self) -> None:
        self.graph_.has_escaped = True

    @property
    def building_function(self) -> bool:
        return self.graph_.is_function

    @contextmanager
    def entered_(self) -> Iterator[Graph]:
        with runtime().building(self.graph_):
            yield self

    def as_default(self) -> Scope:
        return Scope(self.entered_)

    def device(self, device_name_or_function: Value) -> Scope:
        return users_device_scope(device_name_or_function, self.graph_)

    def colocate_with(self, op: Value, ignore_existing: Value = False) -> Scope:
        return users_colocation(op, ignore_existing)

    def name_scope(self, name: Value) -> Scope:
        return Scope(lambda: named(name, graph=self.graph_))

    def control_dependencies(self, control_inputs: Value) -> Scope:
        return Scope(lambda: after(control_inputs, self.graph_))

    def container(self, _name: Value) -> Scope:
        return Scope(nullcontext)

    def gradient_override_map(self, op_type_map: Value) -> Scope:
        return Scope(lambda: runtime().state(GradientOverrides).mapping(self.graph_, op_type_map))

    def finalize(self) -> None:
        pass

    def get_name_scope(self) -> str:
        return self.graph_.name_prefix.removesuffix("/")

    def unique_name(self, name: Value, mark_as_used: Value = True) -> str:
        return self.graph_.unique_name(name if isinstance(name, str) else HOLE, mark=bool(mark_as_used))

    def get_operations(self) -> list[Operation | Unknown]:
        """Models make the ops that matter to placement, so the real list is longer."""
        listed: list[Operation | Unknown] = []
        # A library's own ops are only approximated, so one unknown op stands for those on each device.
        by_device: dict[str, list[Node]] = {}
        for node in self.graph_.nodes:
            op = operation(self.graph_, node)
            if node.internal:
                by_device.setdefault(op.device, []).append(node)
            else:
                listed.append(op)
        listed += [unidentified_operation(nodes, device) for device, nodes in by_device.items()]
        return [*listed, more()]

    def get_operation_by_name(self, name: Value) -> Operation | Unknown:
        current().spend(len(self.graph_.nodes) // 50)
        found = (
            None if is_vague(name) else next((node for node in self.graph_.nodes if node.name == name), None)
        )
        if found is not None:
            return operation(self.graph_, found)
        is_sure = not is_vague(name)
        nodes = self.graph_.nodes
        return unidentified_operation([n for n in nodes if not is_sure or n.internal or HOLE in n.name])

    def get_tensor_by_name(self, name: Value) -> Tensor | Unknown:
        op_name, _, index = name.rpartition(":") if isinstance(name, str) else ("", "", "")
        op = self.get_operation_by_name(op_name if isinstance(name, str) else name)
        if isinstance(op, Operation) and index.isdecimal() and int(index) < len(op.outputs):
            return op.outputs[int(index)]
        found = Unknown("a tensor found by name")
        found.derived["op"] = op
        return found

    def as_graph_def(self, *_: Value, **__: Value) -> Unknown:
        return Unknown("a GraphDef")

    def add_to_collection(self, name: Value, value: Value) -> None:
        collect_in(self.graph_, name, value)

    def add_to_collections(self, names: Value, value: Value) -> None:
        is_listed = isinstance(names, list | tuple | set) and all(_is_key(n) or is_vague(n) for n in names)
        for name in dict.fromkeys(names) if is_listed else [names]:
            collect_in(self.graph_, name, value)

    def get_collection(self, name: Value, scope: Value = None) -> list[Value]:
        return collection(self.graph_, name, scope)

    def get_collection_ref(self, name: Value) -> list[Value] | Unknown:
        return (
            Unknown("a collection")
            if not _is_key(name)
            else self.graph_.shared.collections.setdefault(name, [])
        )

    def get_all_collection_keys(self) -> list[Value]:
        shared = self.graph_.shared
        return [key for key in shared.collections if isinstance(key, str)] + [more()] * shared.is_open

    def clear_collection(self, name: Value) -> None:
        if _is_key(name):
            self.graph_.shared.collections.pop(name, None)


def _is_key(key: Value) -> bool:
    """Whether it is known which collection the key names."""
    return not is_vague(key) and not isinstance(key, list | dict | set)


def collect_in(graph: GraphBuilder, key: Value, value: Value) -> None:
    if not _is_key(key):
        graph.shared.is_open = True
        return
    items = graph.shared.collections.setdefault(key, [])
    current().resizing(items)
    items.append(value)


def collection(graph: GraphBuilder, key: Value, scope: Value = None) -> list[Value]:
    """The items whose names begin with `scope`, and MORE if there may be others."""
    if not _is_key(key):
        return [more()]
    items = graph.shared.collections.get(key, [])
    current().spend(len(items) // 20)
    is_open = graph.shared.is_open or any(item is MORE for item in items)
    items = [item for item in items if item is not MORE]
    if scope is not None:
        if not isinstance(scope, str) or _PATTERN_CHARACTERS & set(scope):
            return [more()]
        names = [getattr(item, "name", None) if isinstance(item, Model | Unknown) else None for item in items]
        is_open = is_open or any(map(is_vague, names))
        items = [
            item
            for item, name in zip(items, names, strict=True)
            if isinstance(name, str) and name.startswith(scope)
        ]
    return [*items, more()] if is_open else items


def add_to_collection(name: Value, value: Value) -> None:
    collect_in(runtime().default_graph, name, value)


def get_collection(key: Value, scope: Value = None) -> list[Value]:
    return collection(runtime().default_graph, key, scope)
