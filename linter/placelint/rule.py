"""The base class of every rule."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import ClassVar

from placelint.messages.diagnoses import Diagnosis
from placelint.messages.findings import Severity
from placelint.trace import Trace


class Rule(ABC):
    """A check on what a program did. The docstring of the subclass's module is its manual page."""

    name: ClassVar[str]
    severity: ClassVar[Severity] = "warning"
    is_default: ClassVar[bool] = True  # False for a rule that runs only when it is selected.

    @abstractmethod
    def check(self, trace: Trace) -> Iterable[Diagnosis]:
        """Of the diagnoses that point at one line, the first is kept."""
