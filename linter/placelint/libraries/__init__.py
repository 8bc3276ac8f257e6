"""Private. Models of every library but TensorFlow itself."""
