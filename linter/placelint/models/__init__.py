"""Private. What library calls do: the standard library, flags and TensorFlow."""
