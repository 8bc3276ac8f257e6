"""Chooses what to analyse, runs it or takes it from the cache, and merges the reports."""
