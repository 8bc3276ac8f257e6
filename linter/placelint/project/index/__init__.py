"""What is known of a project short of analysing it: its files, imports and TensorFlow version."""
