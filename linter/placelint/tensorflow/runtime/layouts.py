"""Convolution and pooling with channels first: a CPU takes such an op, and raises when it runs it."""

from __future__ import annotations

from collections.abc import Collection

from placelint.graph.devices import DeviceName
from placelint.graph.nodes import Node
from placelint.interpreter.modelling import current
from placelint.placement.ops import METADATA
from placelint.tensorflow.runtime.errors import error_class
from placelint.tensorflow.runtime.failures import note_failure
from placelint.tensorflow.runtime.state import runtime
from placelint.trace import RefusedLayout

_NEED_CHANNELS_LAST = ("Conv2D", "Conv3D", "DepthwiseConv2dNative", "MaxPool", "AvgPool", "FusedBatchNorm")
_MAY_SKIP_INPUTS = METADATA | {"Merge", "RefMerge", "ShapeN", "ZerosLike", "OnesLike"}
_ONEDNN_DTYPES = (None, "float32", "bfloat16", "float16")


def fails_on_cpu(node: Node) -> bool:
    layout = node.attrs.get("data_format")
    if layout not in ("NCHW", "NCDHW") or not node.is_certain or not node.op.startswith(_NEED_CHANNELS_LAST):
        return False
    state = runtime()
    if node.op.startswith("FusedBatchNorm") and state.behaviour.cpu_normalises_channels_first:
        return False
    if not state.behaviour.onednn_by_default or node.attrs.get("T") not in _ONEDNN_DTYPES:
        return True
    return state.switches.turns_onednn_off


def note_run(node: Node, device: DeviceName | None) -> None:
    """An op for which `fails_on_cpu` holds is run on the device."""
    if device is not None and device.type == "CPU":
        error_name = "UnimplementedError" if node.op in ("Conv2D", "DepthwiseConv2dNative") else None
        error = error_class(error_name or "InvalidArgumentError")(None, None, "Only NHWC is supported")
        if current().recovers_from(error):
            current().throw(error)
        runtime().trace.refused_layouts.append(RefusedLayout(node, device, current().stack()))
        note_failure()


def outside_branches(needed: Collection[Node]) -> set[Node]:
    """Of the ops that a session's run needs, those that no `cond` or known shape can make needless."""

    def inputs(node: Node) -> list[Node]:
        return [*(given.node for given in node.inputs), *node.control_inputs]

    used = {given for node in needed for given in inputs(node)}
    found: set[Node] = set()
    pending = [node for node in needed if node not in used]
    while pending:
        node = pending.pop()
        if node not in found and node in needed:
            found.add(node)
            pending += [] if node.op in _MAY_SKIP_INPUTS else inputs(node)
    return found
