"""What one run keeps: its budget, its path through undecided conditions, and its journal of changes."""
