"""A report as the cache holds it, and back."""

from __future__ import annotations

from typing import cast

from placelint.analysis.jobs import Report, ScopeSite
from placelint.messages.blind_spots import BlindSpot, Followed, Suspect
from placelint.messages.edits import Edit, Proposal
from placelint.messages.findings import Finding, Omission, Span


def as_plain_data(value: object) -> object:
    """`marshal` takes tuples, but not named ones."""
    return tuple(map(as_plain_data, value)) if isinstance(value, tuple | list) else value


def report_from(plain: tuple[object, ...]) -> Report:
    report = Report(*cast(Report, plain))
    return report._replace(
        findings=tuple(_finding_from(Finding(*row)) for row in report.findings),
        scopes=tuple(map(ScopeSite._make, report.scopes)),
        reached=tuple(map(ScopeSite._make, report.reached)),
        resolved=tuple(map(ScopeSite._make, report.resolved)),
        incomplete=tuple(map(Omission._make, report.incomplete)),
        skipped=tuple(map(Omission._make, report.skipped)),
        followed=report.followed and Followed._make(report.followed),
        suspects=tuple(Suspect._make((BlindSpot._make(spot), *rest)) for spot, *rest in report.suspects),
    )


def _finding_from(finding: Finding) -> Finding:
    return finding._replace(
        span=Span._make(finding.span),
        cause=finding.cause and Span._make(finding.cause),
        related=tuple(map(Span._make, finding.related)),
        chain=tuple(map(Span._make, finding.chain)),
        replacement=tuple(map(Span._make, finding.replacement)),
        proposals=tuple(
            Proposal(title, tuple(map(Edit._make, edits)), safety)
            for title, edits, safety in finding.proposals
        ),
    )
