"""`Graph.gradient_override_map`: ops that take their gradient from a function registered by name."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from placelint.interpreter.modelling import Value, current
from placelint.tensorflow.runtime.graph_builder import GraphBuilder

OVERRIDE = "_gradient_op_type"  # The attribute that holds the name, as in TensorFlow.


class GradientOverrides:
    """The functions that the program has registered, and the maps that are open."""

    def __init__(self) -> None:
        self.functions: dict[str, Value] = {}
        self._open: list[tuple[GraphBuilder, int, dict[Value, Value]]] = []

    @contextmanager
    def mapping(self, graph: GraphBuilder, names: Value) -> Iterator[None]:
        self._open.append((graph, len(graph.nodes), dict(names) if type(names) is dict else {}))
        try:
            yield
        finally:
            self.mark_ops()
            self._open.pop()

    def mark_ops(self) -> None:
        """Names the gradient of each op that was made under the open maps. The innermost wins."""
        for graph, start, names in reversed(self._open):
            current().spend((len(graph.nodes) - start) // 20)
            for node in graph.nodes[start:]:
                if node.is_certain and isinstance(name := names.get(node.op), str):
                    node.attrs.setdefault(OVERRIDE, name)
