"""What a run notes about each child process that it starts and does not go into."""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

from placelint.source import Stack


class Child(NamedTuple):
    stack: Stack  # Where it is started.
    code: Hashable  # Stands for the function that it runs.
    # Stands for a pool with a function and its arguments, which are all that the worker sees of the parent.
    work: Hashable | None
    is_inner: bool  # An item of a batch whose first and last items were started before it.
    steps: int  # How many the parent had taken, and a run that follows the child must take again.
    activity: tuple[int, ...]  # The parent's at that time: see `Machine.activity`.

    @property
    def family(self) -> Hashable:
        """The same for the children that one statement starts on one function."""
        return self.stack, self.code
