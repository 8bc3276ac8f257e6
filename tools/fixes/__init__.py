"""Measures `--fix` on the failing programs in tests/cases, and runs the fixed ones on the referee."""
