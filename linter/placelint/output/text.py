"""Findings in full, for a person to read."""

from __future__ import annotations

from collections.abc import Iterator

from placelint.messages.findings import Finding
from placelint.output.excerpts import excerpt, gutter_width, position
from placelint.output.summary import headline, summary
from placelint.output.terminal import Style, as_text, printable
from placelint.project.results import Result, Sources


def render(result: Result, style: Style) -> str:
    lines = [line for finding in result.findings for line in (*_finding(finding, result.sources, style), "")]
    if not style.quiet and any(each.proposals and each.fixes is None for each in result.findings):
        lines.append("--show-fixes looks for fixes and proves them; --fix makes the safe ones.")
    return as_text([*lines, *summary(result, style)])


def _finding(finding: Finding, sources: Sources, style: Style) -> Iterator[str]:
    title = style.paint(f"{finding.severity}[{finding.rule}]", finding.severity)
    yield title + style.paint(f": {printable(headline(finding))}", "strong")
    yield from excerpt(finding, sources, style)
    notes = list(finding.notes)
    if finding.chain:
        steps = (
            f"  {number}. {printable(span.message)} ({position(span, sources)})"
            for number, span in enumerate(finding.chain, 1)
        )
        notes.insert(0, "\n".join(["The ties between them:", *steps]))
    margin = " " * gutter_width(finding, sources)
    remarks = [("", note) for note in notes] + ([("help: ", finding.help)] if finding.help else [])
    for label, remark in remarks:
        first, *rest = map(printable, remark.rstrip("\n").split("\n"))
        yield f"{margin} {style.paint('=', 'frame')} {style.paint(label, 'strong')}{first}"
        yield from (f"{margin}   {line}" for line in rest)
    for fix in finding.fixes or ():
        from placelint.output.diffs import fix_diff, shown_lines

        label = style.paint("fix: " if fix.is_safe else "unsafe fix: ", "strong")
        yield f"{margin} {style.paint('=', 'frame')} {label}{printable(fix.title)}"
        yield from (f"{margin}   {line}" for line in shown_lines(fix_diff(fix, sources, context=1), style))
