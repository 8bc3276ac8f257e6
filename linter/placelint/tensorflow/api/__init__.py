"""Models of what a program calls in `tf`, under TensorFlow's names for its parts."""
