"""What `place` says of a program's graphs, as text and JSON. The page draws on the same answers."""
