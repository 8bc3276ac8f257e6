"""Finds which TensorFlow a project uses."""
