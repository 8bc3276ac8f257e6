"""A GitLab Code Quality report."""

from __future__ import annotations

from placelint.messages.blind_spots import BLIND_SPOT
from placelint.messages.findings import Finding, Span
from placelint.output.checkout import Checkout
from placelint.output.json import dumps
from placelint.output.plain import fingerprints
from placelint.output.summary import headline
from placelint.output.terminal import Style
from placelint.project.results import Result

_SEVERITIES = {"error": "major", "warning": "minor"}


def render(result: Result, style: Style) -> str:
    checkout = Checkout(result.sources)
    gaps = [
        Finding("incomplete", "warning", reason, Span(path, line, 1, line, 1))
        for path, line, reason in result.coverage.incomplete
    ]
    gaps += [
        Finding(BLIND_SPOT, "warning", f"{reason} {advice}", Span(path, line, 1, line, 1))
        for path, line, reason, advice in result.blind_spots
    ]
    issues = [*result.findings, *gaps]
    severities = [_SEVERITIES[finding.severity] for finding in result.findings] + ["info"] * len(gaps)
    rows = zip(issues, severities, fingerprints(issues, checkout), strict=True)
    return dumps([_issue(*row, checkout) for row in rows])


def _issue(finding: Finding, severity: str, fingerprint: str, checkout: Checkout) -> object:
    span, text = checkout.in_file(finding.span), headline(finding)
    place = checkout.sources.place(*finding.span[:2])
    if place.cell is not None:
        text = f"cell {place.cell}, line {place.line}: {text}"
    return {
        "check_name": finding.rule,
        "description": f"{finding.rule}: {text}",
        "severity": severity,
        "fingerprint": fingerprint,
        "location": {"path": checkout.path(span.path), "lines": {"begin": span.line, "end": span.end_line}},
    }
