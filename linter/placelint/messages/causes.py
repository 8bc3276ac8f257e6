"""Folds the findings that have one cause into one, which underlines that cause."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from placelint.messages.findings import Finding

_MOST_FAILURES_SHOWN = 3


def by_cause(findings: Iterable[Finding]) -> list[list[Finding]]:
    groups: dict[tuple[str, str, int], list[Finding]] = {}
    for finding in findings:
        groups.setdefault(finding.identity, []).append(finding)
    return list(groups.values())


def as_one(findings: Sequence[Finding]) -> Finding:
    """In the words of the first error, or else the first warning."""
    first = min(findings, key=lambda each: (each.severity != "error", not each.proposals))
    cause = first.cause or first.span
    failures = [each.span for each in (first, *findings) if each.span[:2] != cause[:2]]
    failures = list(dict.fromkeys(failures))
    if not failures and len(findings) == 1:
        return first._replace(cause=None)
    shown, others = failures[:_MOST_FAILURES_SHOWN], len(failures) - _MOST_FAILURES_SHOWN
    labelled = {span[:5] for span in (cause, *shown)}
    notes = (
        [f"It has the same effect on {others} more line{'' if others == 1 else 's'}."] if others > 0 else []
    )
    profiles = (name for each in findings if each.severity == first.severity for name in each.profiles)
    return first._replace(
        span=cause,
        cause=None,
        related=(*shown, *(span for span in first.related if span[:5] not in labelled)),
        notes=(*first.notes, *notes),
        profiles=tuple(dict.fromkeys(profiles)),
    )
