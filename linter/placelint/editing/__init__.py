"""Makes the edits that rules propose. libcst finds what to change, and all other text is left as it is."""
