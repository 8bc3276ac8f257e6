"""Findings as plain data, ready to print, cache or send to another process."""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

from placelint.messages.edits import Proposal

Severity: TypeAlias = Literal["error", "warning"]
FailureKey: TypeAlias = tuple[str, str, int, str, int]  # Private. A rule, and the lines of cause and effect.


class Span(NamedTuple):
    """A labelled stretch of a file. Lines and columns count code points from 1; the end is exclusive."""

    path: str  # Absolute.
    line: int
    column: int
    end_line: int
    end_column: int
    message: str = ""


class Fix(NamedTuple):
    """Edits that were shown to remove a finding, with no new finding or blind spot."""

    title: str
    is_safe: bool  # It changes only where or when things are made.
    edits: tuple[Span, ...]  # In order, and apart. Each message is the new text, with "\n" for a line's end.


class Finding(NamedTuple):
    rule: str
    severity: Severity
    message: str
    span: Span
    help: str = ""
    related: tuple[Span, ...] = ()
    chain: tuple[Span, ...] = ()  # The ties that lead from one side of a conflict to the other.
    notes: tuple[str, ...] = ()
    replacement: tuple[Span, ...] = ()  # Edits that plainly fix it; each message is the new text.
    profiles: tuple[str, ...] = ()  # The named hardware on which it arises.
    fixes: tuple[Fix, ...] | None = None  # The best first. None unless proofs were asked for.
    proposals: tuple[Proposal, ...] = ()  # Private. Fixes that have not been proved.
    cause: Span | None = None  # Private. The line to change, until those of one cause are folded into one.
    former_rule: str = ""  # Private. The rule that an earlier release reported it under.

    @property
    def identity(self) -> tuple[str, str, int]:
        """Private. Findings that share it are reported as one."""
        span = self.cause or self.span
        return self.rule, span.path, span.line

    @property
    def failure(self) -> FailureKey:
        """Private. Of the errors that share it, only the first program's is shown."""
        return *self.identity, self.span.path, self.span.line


class Omission(NamedTuple):
    """Something that the analysis left out."""

    path: str
    line: int
    reason: str
