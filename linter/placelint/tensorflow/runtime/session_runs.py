"""How surely one run of a session executes each op of its graph."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence, Set
from functools import cached_property

from placelint.graph.nodes import Node, Output
from placelint.graph.walks import needed_by
from placelint.interpreter.modelling import current
from placelint.placement.ops import METADATA
from placelint.tensorflow.runtime.pruning import Certainty
from placelint.tensorflow.runtime.state import runtime

_MAY_SKIP_INPUTS = METADATA | {"Merge", "RefMerge", "ShapeN", "ZerosLike", "OnesLike"}


class OpsInBranches(set[Node]):
    """The ops that the branches of control flow v1 have made, which lie in the graph among the others."""


def awaited(node: Node, inputs: Iterable[Output], fed: Set[Output]) -> list[Node]:
    """The ops that must run before one that takes these inputs."""
    return [*(given.node for given in inputs if given not in fed), *node.control_inputs]


class ExecutedOps:
    """`fed` has the tensors in sight that are given values. If `may_feed_others`, any other may be too."""

    def __init__(self, roots: Sequence[Node], fed: Set[Output], *, may_feed_others: bool) -> None:
        self._roots, self._fed, self._may_feed_others = roots, fed, may_feed_others

    def certainty(self, node: Node) -> Certainty:
        if node in self._sure:
            return Certainty.SURELY
        return Certainty.MAYBE if node in self._possible else Certainty.NO

    @cached_property
    def _sure(self) -> set[Node]:
        """Those that no `cond` or known shape can make needless. A gradient needs what it reads."""
        in_branches = runtime().state(OpsInBranches)

        def edges(node: Node) -> Iterable[Output] | None:
            if self._may_feed_others or node.op in _MAY_SKIP_INPUTS:
                return None
            reads = [given for given in node.attrs.get("reads", ()) if given.node not in in_branches]
            return [*node.inputs, *reads]

        return self._reached(edges)

    @cached_property
    def _possible(self) -> set[Node]:
        """Also those behind code that was not followed."""
        return self._reached(
            lambda node: [
                *node.inputs,
                *(() if "is_shape" in node.attrs else node.attrs.get("sources", ())),
                *node.attrs.get("reads", ()),
                *node.attrs.get("may_read", ()),
            ]
        )

    def _reached(self, edges: Callable[[Node], Iterable[Output] | None]) -> set[Node]:
        def needs(node: Node) -> list[Node]:
            inputs = edges(node)
            return [] if inputs is None else awaited(node, inputs, self._fed)

        found = needed_by(self._roots, needs)
        current().spend(len(found) // 16)
        return found
