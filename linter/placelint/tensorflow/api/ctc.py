"""TensorFlow 2's CTC loss, which takes another road for sparse labels than for dense ones."""

from __future__ import annotations

from placelint.interpreter.modelling import Declined, Value
from placelint.tensorflow.runtime.composites import Composite
from placelint.tensorflow.runtime.emitting import add_node, convert, output_of
from placelint.tensorflow.runtime.partial_ops import with_dense_gradient
from placelint.tensorflow.runtime.registry import models
from placelint.tensorflow.runtime.tensors import Tensor


@models("python.ops.ctc_ops.ctc_loss_v3")
def _ctc_loss(labels: Value, logits: Value) -> Tensor:
    """Sparse labels go to CTCLoss or to its cuDNN twin, whichever suits the device. XLA has neither."""
    if not isinstance(labels, Composite):
        raise Declined("dense labels go to loops of many ops")
    scores = convert(logits)
    node = add_node("CTCLoss", [scores], [scores.dtype_], "CTCLoss", None, exact=True)
    return with_dense_gradient(output_of(node))
