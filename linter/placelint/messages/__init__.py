"""Private. Findings and the text in them."""
