"""Measures placelint beside pyflakes, ruff and real TensorFlow. See docs/performance.md."""
