"""The layer calls that lead from a `keras.Input` to a functional model's outputs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from placelint.graph.nodes import Node
from placelint.graph.walks import inputs_first
from placelint.interpreter.modelling import Unknown, Value, current, sources_of
from placelint.tensorflow.runtime.graph_builder import OPAQUE
from placelint.tensorflow.runtime.nest import leaves
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.tensors import Tensor

if TYPE_CHECKING:
    from placelint.libraries.keras.layer import Layer

KERAS_OPS = "tensorflow.keras.src.ops"  # Where the origin of a result of `keras.ops` lies.


@dataclass(eq=False)
class LayerCall:
    """One call of a layer on symbolic tensors: what Keras calls a node."""

    order: int
    layer: Layer
    arguments: Sequence[Value]
    keywords: Mapping[str, Value]
    outputs: Value


@dataclass
class _Symbols:
    """The symbolic tensors of one run."""

    is_from_input: dict[Node, bool] = field(default_factory=dict)  # Whether each op leads back to an Input.
    calls: dict[Node, LayerCall] = field(default_factory=dict)
    returned: dict[int, Unknown] = field(default_factory=dict)  # By layers that were followed.


def nodes_in(*values: Value) -> list[Node]:
    return [source.node_ for source in sources_of(values) if isinstance(source, Tensor)]


def _parents(node: Node) -> list[Node]:
    return [given.node for given in (*node.inputs, *node.attrs.get("sources", ()))]


def mark_input(tensor: Tensor) -> None:
    runtime().state(_Symbols).is_from_input[tensor.node_] = True


def is_symbolic(*values: Value) -> bool:
    is_from_input = runtime().state(_Symbols).is_from_input
    if not is_from_input:
        return False
    roots = nodes_in(*values)
    pending = list(roots)
    while pending:
        node = pending[-1]
        unseen = (
            []
            if node in is_from_input
            else [parent for parent in _parents(node) if parent not in is_from_input]
        )
        if unseen:
            pending += unseen
        else:
            is_from_input.setdefault(
                pending.pop(), any(is_from_input.get(parent) for parent in _parents(node))
            )
    return any(is_from_input[root] for root in roots)


def record_call(
    layer: Layer, arguments: Sequence[Value], keywords: Mapping[str, Value], outputs: Value
) -> LayerCall:
    symbols = runtime().state(_Symbols)
    made = LayerCall(len(symbols.calls), layer, arguments, keywords, outputs)
    symbols.returned.update({id(leaf): leaf for leaf in leaves(outputs) if isinstance(leaf, Unknown)})
    for node in set(nodes_in(outputs)) - set(nodes_in(arguments, dict(keywords))):
        symbols.calls[node], symbols.is_from_input[node] = made, True
    return made


def calls_between(inputs: Value, outputs: Value) -> tuple[list[LayerCall], bool]:
    """The calls in the order that they were made, and whether code that was not followed may add others."""
    calls = runtime().state(_Symbols).calls
    found: dict[LayerCall, None] = {}
    seen, pending, is_open = set(nodes_in(inputs)), nodes_in(outputs), _is_lost(outputs) or _is_lost(inputs)
    while pending:
        node = pending.pop()
        if node in seen:
            continue
        seen.add(node)
        if node in calls:
            made = calls[node]
            found[made] = None
            pending += nodes_in(made.arguments, dict(made.keywords))
            is_open |= _is_lost(made.arguments)
        else:
            is_open |= node.op == OPAQUE
            pending += _parents(node)
    current().spend(len(seen) // 4)
    return sorted(found, key=lambda made: made.order), is_open


def layers_given(inputs: Value) -> list[Layer]:
    """The layers that were called on just these tensors."""
    wanted, calls = nodes_in(inputs), runtime().state(_Symbols).calls
    return [made.layer for made in dict.fromkeys(calls.values()) if nodes_in(made.arguments) == wanted]


def _is_lost(structure: Value) -> bool:
    """Whether it holds an unknown that came from neither a layer nor `keras.ops`."""
    returned = runtime().state(_Symbols).returned
    return any(
        isinstance(leaf, Unknown) and not leaf.origin.is_within(KERAS_OPS) and id(leaf) not in returned
        for leaf in leaves(structure)
    )


def ops_between(value: Tensor, known: Mapping[Node, Value]) -> list[Node]:
    """The ops that lead to a symbolic tensor from those in `known`, inputs first."""
    is_from_input = runtime().state(_Symbols).is_from_input

    def symbolic(nodes: list[Node]) -> list[Node]:
        return [node for node in nodes if node not in known and is_from_input.get(node)]

    return inputs_first(symbolic([value.node_]), lambda node: symbolic(_parents(node)))


def known_ancestors(value: Value, known: Mapping[Node, Value]) -> list[Value]:
    """What the nearest ancestors of a symbolic value that are in `known` stand for."""
    found, seen, pending = [], set(), nodes_in(value)
    while pending:
        node = pending.pop()
        if node not in seen:
            seen.add(node)
            if node in known:
                found.append(known[node])
            else:
                pending += _parents(node)
    return found
