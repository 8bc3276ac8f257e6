"""Keras 3, `tf_keras` and TensorFlow 1.15's `tf.keras`. Importing the package registers their models."""

from placelint.models.tensorflow.keras import backend, builtin, fused, losses, networks, recurrent

__all__ = ["backend", "builtin", "fused", "losses", "networks", "recurrent"]
