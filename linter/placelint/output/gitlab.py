"""A GitLab Code Quality report."""

from __future__ import annotations

from placelint.messages.blind_spots import BLIND_SPOT
from placelint.messages.findings import Span
from placelint.output.json import dumps
from placelint.output.plain import checkout_path, fingerprints
from placelint.output.summary import headline
from placelint.output.terminal import Style
from placelint.project.files.cache import key_for
from placelint.project.results import Result, Sources

_SEVERITIES = {"error": "major", "warning": "minor"}


def render(result: Result, style: Style) -> str:
    sources = result.sources
    issues = [
        _issue(finding.rule, _SEVERITIES[finding.severity], headline(finding), finding.span, mark, sources)
        for finding, mark in zip(result.findings, fingerprints(result), strict=True)
    ]
    for path, line, reason in result.coverage.incomplete:
        mark = key_for(*sources.place(path, line), reason)
        issues.append(_issue("incomplete", "info", reason, Span(path, line, 1, line, 1), mark, sources))
    for path, line, reason, advice in result.blind_spots:
        mark, span = key_for(*sources.place(path, line), reason), Span(path, line, 1, line, 1)
        issues.append(_issue(BLIND_SPOT, "info", f"{reason} {advice}", span, mark, sources))
    return dumps(issues)


def _issue(rule: str, severity: str, text: str, span: Span, fingerprint: str, sources: Sources) -> object:
    place = sources.place(span.path, span.line)
    lines = {"begin": span.line, "end": span.end_line}
    if place.cell is not None:
        lines, text = {"begin": 1, "end": 1}, f"cell {place.cell}, line {place.line}: {text}"
    return {
        "check_name": rule,
        "description": f"{rule}: {text}",
        "severity": severity,
        "fingerprint": fingerprint,
        "location": {"path": checkout_path(span.path, "CI_PROJECT_DIR"), "lines": lines},
    }
