"""Private. The one bound that the planner shares with the interpreter, which a cached run never imports."""

EAGER_MODULES = 80  # After this many, a module runs only when one of its names is needed.
