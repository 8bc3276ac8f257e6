"""What `check` found, as plain data for the page."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import groupby

from placelint.messages.findings import Finding, Span
from placelint.output.diffs import fix_diff
from placelint.output.html_sources import PageLines, shown
from placelint.output.summary import headline, summary
from placelint.output.terminal import Style, width
from placelint.project.results import Result

_MOST_LINES_OF_A_SPAN = 4
_DIFF_CONTEXT = 2


class PageFindings:
    def __init__(self, result: Result, lines: PageLines) -> None:
        self._result, self._sources, self._lines = result, result.sources, lines

    def data(self, ops: Mapping[Finding, tuple[int, int]]) -> dict[str, object]:
        """`ops` has the graph and the op that show a finding."""
        result, lines = self._result, self._lines
        *remarks, verdict = summary(result, Style(), blind_spots=lambda *_: iter(()))
        errors_first = sorted(result.findings, key=lambda finding: finding.severity != "error")
        return {
            "verdict": verdict,
            "remarks": remarks[len(result.coverage.incomplete) :],
            "findings": [{**self._finding(each), "op": ops.get(each)} for each in errors_first],
            "blindSpots": [
                {"line": lines[spot.path, spot.line], "reason": shown(spot.reason), "help": shown(spot.help)}
                for spot in result.blind_spots
            ],
        }

    def _finding(self, finding: Finding) -> dict[str, object]:
        return {
            "rule": finding.rule,
            "severity": finding.severity,
            "message": shown(headline(finding)),
            "excerpts": list(self._excerpts(finding)),
            "chain": [(shown(span.message), self._lines[span.path, span.line]) for span in finding.chain],
            "notes": [_paragraph(note) for note in finding.notes],
            "help": _paragraph(finding.help),
            "fixes": [
                {
                    "title": shown(fix.title),
                    "isSafe": fix.is_safe,
                    "diff": _paragraph(fix_diff(fix, self._sources, _DIFF_CONTEXT)).split("\n"),
                }
                for fix in finding.fixes or ()
            ],
        }

    def _excerpts(self, finding: Finding) -> Iterator[dict[str, object]]:
        """One for each file or cell, and the finding's own comes first."""

        def section(span: Span) -> tuple[str, int | None]:
            return span.path, self._sources.place(span.path, span.line).cell

        main = finding.span
        spans = sorted(
            dict.fromkeys([main, *finding.related]), key=lambda s: (section(s) != section(main), s[:3])
        )
        for key, group in groupby(spans, key=section):
            labelled = list(group)
            first = main if key == section(main) else labelled[0]
            yield {
                "line": self._lines[first.path, first.line],
                "spans": [{**self._span(span), "isMain": span == main} for span in labelled],
            }

    def _span(self, span: Span) -> dict[str, object]:
        """Each row is a line's number, and its text before, inside and after the span."""
        rows = []
        last = max(span.line, min(span.end_line, span.line + _MOST_LINES_OF_A_SPAN - 1))
        for line in range(span.line, last + 1):
            text = self._sources.line_text(span.path, line).rstrip()
            start = span.column - 1 if line == span.line else len(text) - len(text.lstrip())
            end = span.end_column - 1 if line == span.end_line else len(text)
            after = text[end:] + " ..." * (line == last < span.end_line)
            number = self._sources.place(span.path, line).line
            rows.append((number, shown(text[:start]), shown(text[start:end]), shown(after)))
        return {"rows": rows, "label": shown(span.message), "indent": width(rows[0][1])}


def _paragraph(text: str) -> str:
    return "\n".join(map(shown, text.rstrip("\n").split("\n")))
