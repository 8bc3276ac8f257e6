"""Private. Runs one file along enough paths to say what holds, and applies the rules."""
