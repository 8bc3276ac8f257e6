"""Conditionals, loops and the arrays that loops carry."""
