"""The language server. One process speaks the protocol, and another analyses, so a crash loses only that."""
