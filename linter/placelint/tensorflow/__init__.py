"""Private. What TensorFlow's Python does to a graph.

The user's code may subclass a model, so a model's own attributes end in an underscore.
"""
