"""Findings as plain data, ready to print, cache or send to another process."""

from __future__ import annotations

from typing import Literal, NamedTuple, TypeAlias

Severity: TypeAlias = Literal["error", "warning"]


class Span(NamedTuple):
    """A labelled stretch of a file. Lines and columns count code points from 1; the end is exclusive."""

    path: str  # Absolute.
    line: int
    column: int
    end_line: int
    end_column: int
    message: str = ""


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


class Omission(NamedTuple):
    """Something that the analysis left out."""

    path: str
    line: int
    reason: str
