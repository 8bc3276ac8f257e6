"""TensorFlow's own ops between the layers of a functional model, which Keras 2 runs again at each call."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from placelint.graph.nodes import Node, Output
from placelint.interpreter.modelling import Value
from placelint.libraries.keras.layer_ops import stand_in_op
from placelint.libraries.keras.symbolic import known_ancestors, ops_between
from placelint.tensorflow.runtime.emitting import absent, add_node, convert, dtype_of, opaque, output_of
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.tensors import Tensor


def repeated(value: Value, known: Mapping[Node, Value]) -> Tensor:
    """A symbolic value in this call. One op stands for those on the way, unless XLA may refuse one."""
    between = ops_between(value, known) if isinstance(value, Tensor) else []
    if not any(map(_troubles_xla, between)):
        return stand_in_op("Operation", known_ancestors(value, known), dtype=dtype_of(value), certain=False)
    copies: dict[Node, Node] = {}

    def counterpart(given: Output) -> Tensor:
        if given.node in copies:
            return output_of(copies[given.node], given.position)
        if given.node in known:
            return convert(known[given.node])
        return absent(given.dtype) if given.node.op == "Const" else opaque(dtype=given.dtype)

    for node in between:
        copies[node] = _copy(node, [counterpart(given) for given in node.inputs])
        if "sources" in node.attrs:
            copies[node].attrs["sources"] = [counterpart(given).output_ for given in node.attrs["sources"]]
    return counterpart(value.output_)


def _troubles_xla(node: Node) -> bool:
    catalog = runtime().catalog
    if not node.is_certain or node.functions:
        return False
    gradient = catalog.gradient(node.op)
    backward = [op for steps in gradient.steps for op in steps] if gradient else []
    return any(catalog.xla_compiles(op, {}, "GPU") is False for op in (node.op, *backward))


def _copy(node: Node, inputs: Sequence[Tensor]) -> Node:
    """The copy keeps the user's line. Its device comes from the scopes around the model's call."""
    made = add_node(
        node.op,
        inputs,
        node.dtypes,
        node.op,
        node.kernels if node.is_certain else None,
        certain=node.is_certain,
        attrs={name: each for name, each in node.attrs.items() if name != "gradient"},
        stateful=node.stateful,
        functions=node.functions,
        internal=True,
        exact=node.is_certain,
    )
    made.stack = node.stack
    return made
