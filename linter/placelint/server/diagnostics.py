"""The session's findings, as diagnostics for each file and cell."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import Final, NamedTuple

from lsprotocol import types

from placelint.messages.blind_spots import BLIND_SPOT
from placelint.messages.findings import Finding, Span
from placelint.messages.suppression import UNUSED_RULE
from placelint.output.summary import headline
from placelint.project.results import merge_findings
from placelint.server.abilities import Abilities
from placelint.server.positions import Positions
from placelint.server.session import EditorSession

_SOURCE: Final = "placelint"
_SEVERITIES: Final = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}


class Problem(NamedTuple):
    uri: str
    diagnostic: types.Diagnostic
    finding: Finding | None = None


class Diagnostics(NamedTuple):
    session: EditorSession
    positions: Positions
    abilities: Abilities

    def problems(self) -> Iterator[Problem]:
        session = self.session
        results = [session.results[path] for path in reversed(session.documents) if path in session.results]
        for finding in merge_findings(finding for result in results for finding in result.findings):
            for span in self._anchors(finding):
                yield Problem(self.positions.uri(span), self._diagnostic(finding, span), finding)
        for path, line, reason in sorted({each for result in results for each in result.incomplete}):
            text = f"Not fully checked: {reason}"
            yield self._note(path, line, text, types.DiagnosticSeverity.Information, "incomplete")
        for spot in sorted({spot for result in results for spot in result.blind_spots}):
            text = f"{spot.reason}\nhelp: {spot.help}"
            yield self._note(spot.path, spot.line, text, types.DiagnosticSeverity.Hint, BLIND_SPOT)

    def _anchors(self, finding: Finding) -> list[Span]:
        """A finding also shows in each other open file that it involves, or that file would look clean."""
        anchors = {finding.span.path: finding.span}
        for span in finding.related:
            if span.path in self.session.documents:
                anchors.setdefault(span.path, span)
        return list(anchors.values())

    def _diagnostic(self, finding: Finding, anchor: Span) -> types.Diagnostic:
        labelled = [span for span in (finding.span, *finding.related) if span != anchor]
        labelled += [
            span._replace(message=f"tie {number}: {span.message}")
            for number, span in enumerate(finding.chain, 1)
        ]
        related = [
            types.DiagnosticRelatedInformation(self.positions.location(span), span.message or finding.message)
            for span in labelled
        ]
        lines = [headline(finding)]
        if anchor != finding.span:
            lines.append(f"here: {anchor.message}")
        if not self.abilities.related_locations:
            lines += (
                f"{os.path.basename(span.path)}:{each.location.range.start.line + 1}: {each.message}"
                for span, each in zip(labelled, related, strict=True)
            )
        if finding.help:
            lines.append(f"help: {finding.help}")
        is_tagged = finding.rule == UNUSED_RULE and self.abilities.unnecessary_tag
        return types.Diagnostic(
            self.positions.range(anchor),
            "\n".join(lines),
            _SEVERITIES[finding.severity],
            code=finding.rule,
            source=_SOURCE,
            tags=[types.DiagnosticTag.Unnecessary] if is_tagged else None,
            related_information=related if self.abilities.related_locations else None,
        )

    def _note(
        self, path: str, line: int, message: str, severity: types.DiagnosticSeverity, code: str
    ) -> Problem:
        """On the whole of a line."""
        text = self.positions.lines[path, line]
        span = Span(path, line, len(text) - len(text.lstrip()) + 1, line, len(text) + 1)
        diagnostic = types.Diagnostic(
            self.positions.range(span), message, severity, code=code, source=_SOURCE
        )
        return Problem(self.positions.uri(span), diagnostic)
