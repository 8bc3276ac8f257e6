"""Each op's device, as a table for a person to read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from placelint.output.summary import omission_lines
from placelint.output.survey import KINDS
from placelint.output.terminal import Style, as_text, counted, printable, width
from placelint.project.results import Sources
from placelint.project.schedule.placing import Graph, Placed

_HEADINGS = ("Name", "Op", "Requested", "Device", "Source")
_WIDEST_COLUMN = 60


def render(placed: Placed, style: Style) -> str:
    lines = []
    for number, graph in enumerate(placed.graphs, 1):
        lines += [_title(number, graph, style), *_rows(graph, placed.sources, style), ""]
    if not placed.graphs:
        lines.append("Run as a program, the file makes no ops. To call one of its functions, use --entry.")
    if any(graph.fails for graph in placed.graphs):
        lines.append("Some ops cannot be placed; `placelint check` says why.")
    lines += omission_lines("incomplete", placed.incomplete, placed.sources, style)
    return as_text(lines).rstrip("\n") + "\n"


def _title(number: int, graph: Graph, style: Style) -> str:
    counts = Counter(_short(op.device or "?") for op in graph.ops)
    spread = ", ".join(f"{count} on {device}" for device, count in sorted(counts.items()))
    title = f"Graph {number} ({KINDS.get(graph.kind, graph.kind)}): {counted(len(graph.ops), 'op')}"
    return style.paint(title, "strong") + (f"; {spread}" if spread else "")


def _rows(graph: Graph, sources: Sources, style: Style) -> Iterator[str]:
    rows = [
        (op.name, op.op, _short(op.requested), _short(op.device or "?"), str(sources.place(op.path, op.line)))
        for op in graph.ops
    ]
    cells = [[printable(cell) for cell in row] for row in (_HEADINGS, *rows)]
    widths = [min(max(map(width, column)), _WIDEST_COLUMN) for column in zip(*cells, strict=True)]
    for index, row in enumerate(cells):
        padded = (cell + " " * (size - width(cell)) for cell, size in zip(row, widths, strict=True))
        line = "  " + "  ".join(padded).rstrip()
        yield line if index else style.paint(line, "frame")


def _short(device: str) -> str:
    """Without the parts that every device of one machine shares."""
    device = device.removeprefix("/job:localhost/replica:0/task:0/device:").removeprefix("/device:")
    return device.replace("/replica:0", "").replace("/device:", "/")
