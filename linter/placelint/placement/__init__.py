"""Private. TensorFlow's colocation and placement algorithm. It knows graphs, and no Python."""
