"""`tf.distribute`. Importing the package registers its models."""

from placelint.models.tensorflow.distribute import strategies

__all__ = ["strategies"]
