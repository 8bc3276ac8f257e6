"""Private. Finds files, entry points, imports and configuration."""
