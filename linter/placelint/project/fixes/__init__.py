"""Proves the fixes that rules propose, by analysing the edited program, and applies them."""
