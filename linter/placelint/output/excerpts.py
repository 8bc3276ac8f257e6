"""Source lines with labels under them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from placelint.messages.findings import Finding, Span
from placelint.output.terminal import Style, printable, width
from placelint.project.results import Sources

_WIDEST_LINE = 160
_CONTEXT = 30  # Characters kept before a label on a line that is cut.


def position(span: Span, sources: Sources) -> str:
    return printable(f"{sources.place(span.path, span.line)}:{span.column}")


def gutter_width(finding: Finding, sources: Sources) -> int:
    lines = (sources.place(span.path, span.line).line for span in (finding.span, *finding.related))
    return max(2, len(str(max(lines))))


def excerpt(finding: Finding, sources: Sources, style: Style) -> Iterator[str]:
    """The finding's own file or cell comes first."""

    def section(span: Span) -> tuple[str, int | None]:
        return span.path, sources.place(span.path, span.line).cell

    main, gutter = finding.span, gutter_width(finding, sources)
    margin = " " * gutter
    spans = sorted(
        dict.fromkeys([main, *finding.related]), key=lambda s: (section(s) != section(main), s[:3])
    )
    for key, group in groupby(spans, key=section):
        labelled = list(group)
        arrow, first = ("-->", main) if key == section(main) else (":::", labelled[0])
        yield f"{margin}{style.paint(arrow, 'frame')} {position(first, sources)}"
        yield style.paint(f"{margin} |", "frame")
        shown = None
        for span in labelled:
            text, start, length = _window(sources.line_text(span.path, span.line), span)
            if shown != (span.line, text):
                shown = span.line, text
                number = sources.place(span.path, span.line).line
                yield f"{style.paint(f'{number:>{gutter}} |', 'frame')} {text}"
            mark, role = ("^", finding.severity) if span == main else ("-", "frame")
            label = f"{mark * length} {printable(span.message)}".rstrip()
            yield f"{style.paint(f'{margin} |', 'frame')} {' ' * start}{style.paint(label, role)}"


def _window(line: str, span: Span) -> tuple[str, int, int]:
    """The line as it is shown, and where in it the span starts and how wide it is."""
    line = line.rstrip()
    start = min(span.column - 1, len(line))
    end = min(span.end_column - 1, len(line)) if span.end_line == span.line else len(line)
    left = max(start - _CONTEXT, 0) if len(line) > _WIDEST_LINE and end > _WIDEST_LINE else 0
    right = left + _WIDEST_LINE
    before = ("..." if left else "") + _shown(line[left:start])
    inside, after = _shown(line[start : min(end, right)]), _shown(line[end:right])
    continues = "..." if len(line) > right else " ..." if span.end_line > span.line else ""
    return before + inside + after + continues, width(before), max(width(inside), 1)


def _shown(text: str) -> str:
    return printable(text.replace("\t", "    "))
