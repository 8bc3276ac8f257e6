"""Feature columns, and the layers that are made from them."""
