"""The functions that the Keras and slim models still import from here."""

from placelint.tensorflow.api.array_ops import gather, identity
from placelint.tensorflow.api.control_flow.dependencies import group, with_dependencies
from placelint.tensorflow.api.math_ops import add_n, cast

__all__ = ["add_n", "cast", "gather", "group", "identity", "with_dependencies"]
