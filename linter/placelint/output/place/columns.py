"""Rows of text in aligned columns, and the short forms of what goes in them."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from placelint.graph.devices import DeviceName
from placelint.output.survey import PlacedOp, Survey, device_ranges, in_order
from placelint.output.terminal import Style, printable, width

_WIDEST_COLUMN = 60
_MOST_NAMES = 3
_WIDEST_NAME = 40
_TASK = re.compile(r"(.*/task:)([0-9]+)(.*)")


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], style: Style) -> Iterator[str]:
    """With no headings, only the rows. A column of numbers is aligned to the right."""
    cells = [[printable(cell) for cell in row] for row in rows]
    is_number = [
        any(column) and all(cell.isdigit() for cell in column if cell) for column in zip(*cells, strict=True)
    ]
    cells = [list(headings), *cells] if headings and cells else cells
    widths = [min(max(map(width, column)), _WIDEST_COLUMN) for column in zip(*cells, strict=True)]
    for index, row in enumerate(cells):
        gaps = (" " * (size - width(cell)) for cell, size in zip(row, widths, strict=True))
        padded = (
            g + cell if right else cell + g for cell, g, right in zip(row, gaps, is_number, strict=True)
        )
        line = "  " + "  ".join(padded).rstrip()
        yield style.paint(line, "frame") if headings and not index else line


def short_ranges(devices: Iterable[DeviceName]) -> list[str]:
    """As `device_ranges`, and with `/job:ps/task:0-3/CPU:0` for a run of tasks."""
    runs: list[list[str]] = []
    open_runs: dict[tuple[str, int, str], list[str]] = {}  # By the name that would continue each.
    for name in device_ranges(devices):
        job, task, rest = found.groups() if (found := _TASK.fullmatch(name)) else (name, "", "")
        run = open_runs.pop((job, int(task or 0), rest), None)
        if run is None:
            runs.append(run := [job, task, "", rest])
        else:
            run[2] = f"-{task}"
        open_runs[job, int(task or 0) + 1, rest] = run
    return ["".join(run) for run in runs]


def spread(survey: Survey, ops: Sequence[PlacedOp]) -> str:
    """Such as "3 on CPU:0, 40 each on GPU:0-7"."""
    counts = Counter(map(survey.device, ops))
    by_count: dict[int, list[DeviceName]] = {}
    for device in in_order(filter(None, counts)):
        by_count.setdefault(counts[device], []).append(device)
    parts = [
        f"{count}{' each' * (len(devices) > 1)} on {' and '.join(short_ranges(devices))}"
        for count, devices in by_count.items()
    ]
    unplaced = sum(survey.conflict(op) is not None for op in ops)
    rest = (unplaced, "not placed"), (counts[None] - unplaced, "unknown")
    return ", ".join([*parts, *(f"{count} {how}" for count, how in rest if count)])


def devices_of(survey: Survey, ops: Sequence[PlacedOp]) -> str:
    """Such as "CPU:0, GPU:0-7"."""
    devices = {survey.device(op) for op in ops if not survey.conflict(op)}
    remarks = ["?"] * (None in devices) + ["fails"] * any(map(survey.fails, ops))
    return ", ".join([*short_ranges(filter(None, devices)), *remarks])


def some_names(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    shown = list(dict.fromkeys(map(_end_of, distinct))) if distinct[1:] else distinct
    shown = shown[: _MOST_NAMES - (len(distinct) > _MOST_NAMES)]
    rest = len(distinct) - len(shown)
    return ", ".join(shown) + f" and {rest} more" * bool(rest)


def _end_of(name: str) -> str:
    """The outer scopes of a long name say least."""
    start = name.find("/", len(name) - _WIDEST_NAME) if len(name) > _WIDEST_NAME else -1
    return name if start < 0 else f"...{name[start:]}"


def clipped(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."
