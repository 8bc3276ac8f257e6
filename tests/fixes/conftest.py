from cli.harness import folder

__all__ = ["folder"]
