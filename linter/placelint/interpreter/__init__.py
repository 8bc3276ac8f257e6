"""Private. Evaluates the lowered tree. It knows Python, and no TensorFlow names."""
