"""TensorFlow 1's layers, which make their variables with `get_variable`."""
