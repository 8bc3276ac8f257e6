"""One line a finding."""

from __future__ import annotations

from placelint.output.blind_spots import concise_lines
from placelint.output.excerpts import position
from placelint.output.summary import headline, summary
from placelint.output.terminal import Style, as_text, printable
from placelint.project.results import Result


def render(result: Result, style: Style) -> str:
    lines = [
        f"{style.paint(position(finding.span, result.sources), 'strong')}: "
        f"{style.paint(f'{finding.severity}[{finding.rule}]', finding.severity)} "
        f"{printable(headline(finding))}"
        for finding in result.findings
    ]
    return as_text([*lines, *summary(result, style, concise_lines)])
