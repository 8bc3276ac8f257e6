"""Ops made with only the inputs and attributes that bear on placement."""

from __future__ import annotations

from collections.abc import Sequence

from placelint.graph.nodes import Function, Node
from placelint.interpreter.modelling import Value
from placelint.tensorflow.runtime.emitting import add_node, as_name, convert, output_of
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.tensors import Operation, Tensor, operation


def sketch_node(
    op: str,
    inputs: Sequence[Value],
    outputs: Sequence[str | None],
    name: Value = None,
    *,
    sure: bool = True,
    functions: tuple[Function, ...] = (),
    **attrs: Value,
) -> Node:
    """`outputs` are dtypes. Unless `sure`, TensorFlow may make some other op here, with other kernels."""
    catalog = runtime().catalog
    tensors = [convert(given) for given in inputs]
    definition, kernels = catalog.op(op), catalog.kernels(op, attrs)
    if not sure and kernels is not None and not {"CPU", "GPU"} <= dict(kernels).keys():
        kernels = None
    stateful = definition is not None and definition.stateful
    return add_node(
        op,
        tensors,
        outputs,
        as_name(name, op),
        kernels,
        attrs=attrs,
        stateful=stateful,
        functions=functions,
        exact=sure,
    )


def sketch(
    op: str, inputs: Sequence[Value], output: str | None, name: Value = None, **attrs: Value
) -> Tensor:
    return output_of(sketch_node(op, inputs, [output], name, **attrs))


def sketch_all(
    op: str, inputs: Sequence[Value], outputs: Sequence[str | None], name: Value = None, **attrs: Value
) -> list[Tensor]:
    node = sketch_node(op, inputs, outputs, name, **attrs)
    return [output_of(node, position) for position in range(len(outputs))]


def sketch_action(op: str, inputs: Sequence[Value], name: Value = None, **attrs: Value) -> Operation:
    return operation(runtime().graph, sketch_node(op, inputs, [], name, **attrs))


def with_dense_gradient(result: Tensor) -> Tensor:
    """Makes an op hand its gradient, as a dense one, to each of its inputs and sources."""
    node = result.node_

    def gradient(incoming: list[Value]) -> list[Value]:
        dense = convert(next(each for each in incoming if each is not None))
        return [dense] * (len(node.inputs) + len(node.attrs.get("sources", ())))

    node.attrs["gradient"] = gradient
    return result
