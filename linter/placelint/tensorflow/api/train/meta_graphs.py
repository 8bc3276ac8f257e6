"""Graphs that a program exports and then imports again, with the devices that were written into them."""

from __future__ import annotations

from dataclasses import replace

from placelint.graph.devices import UNSET
from placelint.graph.nodes import Node, Output
from placelint.interpreter.modelling import Model, Unknown, Value, current
from placelint.source import HOLE
from placelint.tensorflow.api.train.slots import is_plain_variable
from placelint.tensorflow.runtime.graph_builder import OPAQUE, GraphBuilder, blurred
from placelint.tensorflow.runtime.graphs import Graph, collect_in
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.scopes import named, replacing
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.tensors import Operation, Tensor, operation, tensor
from placelint.tensorflow.runtime.unknown_calls import may_have_made_variables
from placelint.tensorflow.runtime.unseen_code import IMPORTED_GRAPH, IMPORTED_GRAPH_HELP


class MetaGraph(Model):
    """A `MetaGraphDef`, held as the graph and the number of ops that it had then."""

    def __init__(self, graph: GraphBuilder, clear_devices: Value = False) -> None:
        self.graph_, self.size_, self.clear_devices_ = graph, len(graph.nodes), clear_devices
        self.is_whole_ = True

    def __getattr__(self, name: str) -> Value:
        if name == "graph_def":  # Programs reach for it to edit the devices.
            self._escape_()
        raise AttributeError(name)

    def _escape_(self) -> None:
        self.is_whole_ = False


class _ExportedGraphs(dict[str | Unknown, MetaGraph]):
    """The meta graphs that this run has written, by path."""


def remember(path: Value, graph: GraphBuilder, clear_devices: Value = False) -> MetaGraph:
    """Exports the graph, so that an import from the same path finds it."""
    exported = MetaGraph(graph, clear_devices)
    # A name that is unknown but for its suffix could equal any other.
    if isinstance(path, Unknown) or (isinstance(path, str) and path.removesuffix(".meta").strip(HOLE + "/-")):
        runtime().state(_ExportedGraphs)[path] = exported
    return exported


@models("compat.v1.train.export_meta_graph")
def export_meta_graph(
    filename: Value = None,
    graph_def: Value = None,
    graph: Value = None,
    export_scope: Value = None,
    clear_devices: Value = False,
) -> MetaGraph:
    builder = graph.graph_ if isinstance(graph, Graph) else runtime().default_graph
    builder.is_consumed = True
    exported = remember(filename, builder, clear_devices)
    exported.is_whole_ = graph_def is None and export_scope is None and not isinstance(graph, Unknown)
    return exported


def load(source: Value, clear_devices: Value, import_scope: Value, input_map: Value) -> None:
    """Copies an exported graph into the current one. Any other source may hold any variables."""
    state = runtime()
    found = state.state(_ExportedGraphs).get(source) if isinstance(source, str | Unknown) else source
    graph = state.graph
    if not isinstance(found, MetaGraph) or not found.is_whole_ or input_map is not None or graph.is_eager:
        may_have_made_variables()
        current().lose_sight(IMPORTED_GRAPH, IMPORTED_GRAPH_HELP)
        return
    settings = (clear_devices, found.clear_devices_)
    clears = (
        True if any(each is True for each in settings) else None if any(map(_is_unsure, settings)) else False
    )
    copier = _Copier(graph)
    with named(import_scope) if import_scope else replacing(graph):
        copier.copy_nodes(found.graph_.nodes[: found.size_], clears)
    graph.shared.is_open |= found.graph_.shared.is_open
    for key, items in list(found.graph_.shared.collections.items()):
        for item in filter(None, [copier.counterpart(item) for item in items]):
            collect_in(graph, key, item[0])


def _is_unsure(setting: Value) -> bool:
    return setting is not False and setting is not None


class _Copier:
    """Copies ops into a graph, and maps the tensors and variables of the old to the new."""

    def __init__(self, graph: GraphBuilder) -> None:
        self._graph = graph
        self._nodes: dict[Node, Node] = {}
        self._variables: dict[Value, Value] = {}

    def copy_nodes(self, nodes: list[Node], clears: bool | None) -> None:
        graph = self._graph
        for node in nodes:
            copied = self._nodes[node] = replace(
                node, name=graph.unique_name(node.name), attrs={**node.attrs}
            )
            if clears is not False and node.op != OPAQUE:
                copied.requested, copied.malformed = UNSET if clears else blurred(node.requested), None
                copied.device_scope = None
            scope = copied.device_scope
            # The open device scopes fill in the fields that the op leaves unset.
            devices = None if node.colocated_with else graph.devices
            with replacing(graph, colocations=(), control_inputs=(), devices=devices):
                graph.add(copied)
            copied.device_scope = scope or copied.device_scope
        for node in nodes:
            copied = self._nodes[node]
            copied.inputs = self._outputs(node.inputs)
            copied.control_inputs = tuple(self._nodes.get(each, each) for each in node.control_inputs)
            copied.colocated_with = tuple(self._nodes.get(each, each) for each in node.colocated_with)
            if "sources" in node.attrs:
                copied.attrs["sources"] = self._outputs(node.attrs["sources"])

    def _outputs(self, outputs: list[Output]) -> list[Output]:
        return [Output(self._nodes.get(node, node), position) for node, position in outputs]

    def counterpart(self, value: Value) -> list[Value]:
        """What an item of a collection has become, or nothing if it was not exported."""
        if isinstance(value, Tensor | Operation):
            node = self._nodes.get(value.node_)
            if node is None:
                return []
            if isinstance(value, Operation):
                return [operation(self._graph, node)]
            return [tensor(self._graph, Output(node, value.output_.position))]
        if not is_plain_variable(value):
            return [value] if isinstance(value, Unknown | str | int | float) else []
        if value.handle_.node_ not in self._nodes:
            return []
        if value not in self._variables:
            copied = self._variables[value] = object.__new__(type(value))
            for name, part in vars(value).items():
                is_in_graph = isinstance(part, Tensor | Operation)
                vars(copied)[name] = next(iter(self.counterpart(part)), part) if is_in_graph else part
        return [self._variables[value]]
