"""Tensors whose rank TensorFlow cannot infer. A loss checks those at run time, with ops that need a CPU."""

from __future__ import annotations

import re
from collections.abc import Mapping

from placelint.interpreter.modelling import Value
from placelint.tensorflow.runtime.partial_ops import sketch
from placelint.tensorflow.runtime.scopes import named
from placelint.tensorflow.runtime.state import internal
from placelint.tensorflow.runtime.tensors import Tensor

_ELEMENTWISE_LOSS = re.compile(
    r"losses_impl\.(absolute_difference|(compute_weighted|hinge|huber|log)_loss|mean_squared_error"
    r"|sigmoid_cross_entropy)$"
)


def check_weights(function_id: str, arguments: Mapping[str, Value]) -> None:
    """Adds the op with which a weighted loss compares shapes that it could not compare at once."""
    lacking = [each for each in arguments.values() if isinstance(each, Tensor) and each.lacks_rank_]
    if lacking and _ELEMENTWISE_LOSS.search(function_id):
        with internal(), named("assert_broadcastable"):
            sketch("DenseToDenseSetOperation", lacking[:1], "int32", T="int32")
