"""What can be done to a value: attributes, items, calls, iteration and operators."""
