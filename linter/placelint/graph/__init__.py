"""Private. Device names, ops and edges, each remembering the line that made it."""
