"""The exceptions that mean something to the interpreter itself."""

from __future__ import annotations

from placelint.interpreter.values.basics import Value


class Declined(Exception):
    """A model does not cover this call, which then counts as one that the analysis cannot follow.

    Any other exception from a model is a fault in it.
    """


class Exit(Exception):
    """The user's SystemExit. Python's own would end the linter."""

    @property
    def code(self) -> Value:
        return self.args[0] if self.args else None


class GeneratorClosed(Exception):
    """The user's GeneratorExit."""


class Interrupt(Exception):
    """The user's KeyboardInterrupt."""


class ProcessEnd(BaseException):
    """Ends a run that has followed a child process. The user's code cannot catch it."""


class OutOfBudget(BaseException):
    """Ends the run. The user's code cannot catch it."""
