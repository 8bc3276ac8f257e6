"""Private. One file an output format."""
