"""Private. Finds a project's files, chooses what to analyse, runs it and merges the results.

A run that the cache can answer must import nothing heavy, so the analysis is imported inside functions.
"""
