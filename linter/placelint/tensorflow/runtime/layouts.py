"""Convolution and pooling with channels first: a CPU takes such an op, and raises when it runs it."""

from __future__ import annotations

from placelint.graph.devices import DeviceName
from placelint.graph.nodes import Node
from placelint.interpreter.modelling import current
from placelint.tensorflow.runtime.errors import error_class
from placelint.tensorflow.runtime.failures import note_failure
from placelint.tensorflow.runtime.state import runtime
from placelint.trace import RefusedLayout

_NEED_CHANNELS_LAST = (
    *("Conv2D", "Conv3D", "DepthwiseConv2dNative", "MaxPool", "AvgPool", "FusedBatchNorm"),
    *("DepthToSpace", "SpaceToDepth"),
)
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
