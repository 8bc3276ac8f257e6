"""The session's findings, as diagnostics for each file."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final, NamedTuple

from lsprotocol import types

from placelint.messages.blind_spots import BLIND_SPOT, BlindSpot
from placelint.messages.findings import Finding, Omission, Span
from placelint.messages.suppression import UNUSED_RULE
from placelint.output.summary import headline
from placelint.project.results import merge_findings
from placelint.server.positions import Positions
from placelint.server.session import EditorSession

_SOURCE: Final = "placelint"
_SEVERITIES: Final = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}


class Problem(NamedTuple):
    path: str
    diagnostic: types.Diagnostic
    finding: Finding | None = None


def problems(session: EditorSession, positions: Positions) -> Iterator[Problem]:
    results = [session.results[path] for path in reversed(session.documents) if path in session.results]
    for finding in merge_findings(finding for result in results for finding in result.findings):
        for span in _anchors(finding, session):
            yield Problem(span.path, _diagnostic(finding, span, positions), finding)
    for omission in sorted({omission for result in results for omission in result.incomplete}):
        yield Problem(omission.path, _incomplete(omission, positions))
    for spot in sorted({spot for result in results for spot in result.blind_spots}):
        yield Problem(spot.path, _blind_spot(spot, positions))


def _anchors(finding: Finding, session: EditorSession) -> list[Span]:
    """A finding also shows in each other open file that it involves, or that file would look clean."""
    anchors = {finding.span.path: finding.span}
    for span in finding.related:
        if span.path in session.documents:
            anchors.setdefault(span.path, span)
    return list(anchors.values())


def _diagnostic(finding: Finding, anchor: Span, positions: Positions) -> types.Diagnostic:
    labelled = [span for span in (finding.span, *finding.related) if span != anchor]
    labelled += [
        span._replace(message=f"tie {number}: {span.message}") for number, span in enumerate(finding.chain, 1)
    ]
    lines = [headline(finding)]
    if anchor != finding.span:
        lines.append(f"here: {anchor.message}")
    if finding.help:
        lines.append(f"help: {finding.help}")
    return types.Diagnostic(
        positions.range(anchor),
        "\n".join(lines),
        _SEVERITIES[finding.severity],
        code=finding.rule,
        source=_SOURCE,
        tags=[types.DiagnosticTag.Unnecessary] if finding.rule == UNUSED_RULE else None,
        related_information=[
            types.DiagnosticRelatedInformation(positions.location(span), span.message or finding.message)
            for span in labelled
        ],
    )


def _whole_line(path: str, line: int, positions: Positions) -> types.Range:
    text = positions.lines[path, line]
    return positions.range(Span(path, line, len(text) - len(text.lstrip()) + 1, line, len(text) + 1))


def _blind_spot(spot: BlindSpot, positions: Positions) -> types.Diagnostic:
    return types.Diagnostic(
        _whole_line(spot.path, spot.line, positions),
        f"{spot.reason}\nhelp: {spot.help}",
        types.DiagnosticSeverity.Hint,
        code=BLIND_SPOT,
        source=_SOURCE,
    )


def _incomplete(omission: Omission, positions: Positions) -> types.Diagnostic:
    path, line, reason = omission
    return types.Diagnostic(
        _whole_line(path, line, positions),
        f"Not fully checked: {reason}",
        types.DiagnosticSeverity.Information,
        code="incomplete",
        source=_SOURCE,
    )
