"""Replays the ops of a layer, loss or metric that cannot run everywhere."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from placelint.graph.nodes import Node
from placelint.interpreter.modelling import Value, current
from placelint.libraries.keras.layer_ops import stand_in_op
from placelint.libraries.keras.recorded import Facts, RecordedOp
from placelint.libraries.keras.settings import KerasSettings
from placelint.tensorflow.runtime.emitting import add_node, convert, output_of
from placelint.tensorflow.runtime.state import internal, runtime
from placelint.tensorflow.runtime.tensors import Tensor


def through_recorded_ops(
    kind: str, facts: Facts, value: Value, training: Value, dtype: str | None, table: Tensor | None = None
) -> Value:
    """Passes a value through the ops that are certain, and gives it their gradient's.

    They were recorded on float32, and `dtype` is what this call has in its place.
    """
    if facts.has_lost_ops:
        current().lose_sight(
            f"The ops that `{kind}` makes with these arguments have no record, so they were not checked.",
            "Check by hand that it has kernels on its device, and in XLA if it is compiled.",
        )
    forward = facts.ops("training" if training is True else "inference")
    if not isinstance(training, bool) and training is not None:
        forward = [each for each in forward if each._replace(stage="training") in facts.ops("training")]
    backward = facts.ops("gradient") if training is True or facts.ops("training") == forward else []
    if runtime().state(KerasSettings).is_standalone:
        forward, backward = _without_layouts(forward), _without_layouts(backward)
    if not forward and not backward:
        return value
    with internal():
        result = _chain(forward, convert(value), dtype, table, {})
    if backward:
        result = stand_in_op(kind, result, certain=False)
        attrs = result.node_.attrs
        origin = {"gradient_of": result.node_}
        attrs["gradient"] = lambda incoming: [_chain(backward, convert(incoming[0]), dtype, None, origin)]
    return result


def _without_layouts(ops: Sequence[RecordedOp]) -> list[RecordedOp]:
    return [each for each in ops if not any(given in ("NCHW", "NCDHW") for _, given in each.attrs)]


def _chain(
    ops: Sequence[RecordedOp],
    value: Tensor,
    dtype: str | None,
    table: Tensor | None,
    extras: Mapping[str, Node],
) -> Tensor:
    catalog = runtime().catalog
    for each in ops:
        attrs: dict[str, Value] = {name: dtype if given == "float32" else given for name, given in each.attrs}
        inputs = [value, table] if each.uses_table and table is not None else [value]
        kernels = catalog.kernels(each.op, attrs) or None
        node = add_node(
            each.op,
            inputs,
            [value.dtype_],
            each.op,
            kernels,
            attrs={**attrs, **extras},
            internal=True,
            exact=True,
        )
        definition = catalog.op(each.op)
        node.stateful = definition is not None and definition.stateful
        node.attrs["gradient"] = lambda incoming: [incoming[0], None]
        value = output_of(node)
    return value
