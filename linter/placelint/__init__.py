"""Finds TensorFlow device placement failures from Python source."""
