"""Statements and expressions, and the modules that hold them."""
