"""Times commands, and words the results."""

from __future__ import annotations

import json
import shutil
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

from tools.measuring import Measurement, measure
from tools.packages import REPOSITORY


class BenchmarkError(Exception):
    """A command did not do the work, so its time means nothing."""


class Row(NamedTuple):
    work: str
    measured: str
    ratio: str = ""
    target: str = ""
    is_met: bool | None = None  # None for a peer.


class Bench:
    def __init__(self, scratch: Path, repeats: int) -> None:
        self.scratch = scratch
        self.repeats = repeats
        self.environment = {
            "PLACELINT_CACHE_DIR": str(scratch / "cache"),
            # An installed package comes with its bytecode, which a checkout may be kept from writing.
            "PYTHONDONTWRITEBYTECODE": "",
        }

    def run(self, command: Sequence[str | Path], folder: Path) -> Measurement:
        run = measure(command, folder, self.environment)
        if run.status not in (0, 1):
            raise BenchmarkError(f"`{' '.join(map(str, command))}` exited with {run.status}:\n{run.err}")
        return run

    def typical(self, command: Sequence[str | Path], folder: Path) -> Measurement:
        return median(self.run(command, folder) for _ in range(self.repeats))

    def checked(self, folder: Path, *arguments: str, errors: int) -> Measurement:
        """Times `placelint check`, which must get to the end and report that many errors."""
        run = self.typical((installed("placelint"), "check", "--output-format=json", *arguments), folder)
        report = json.loads(run.out)
        found = sum(finding["severity"] == "error" for finding in report["findings"])
        if found != errors or report["coverage"]["incomplete"]:
            raise BenchmarkError(f"{arguments[0]} should give {errors} errors in a full analysis:\n{run.out}")
        return run

    def folder_with(self, name: str, text: str) -> Path:
        """A new folder that holds only this file."""
        folder = Path(mkdtemp(dir=self.scratch))
        (folder / name).write_text(text)
        return folder

    def rejection_by_tensorflow(self, program: Path, *options: str) -> Measurement:
        run = self.run((REPOSITORY / "tools" / "referee" / "referee", *options, program), self.scratch)
        if '"fails"' not in run.out:
            raise BenchmarkError(f"the referee did not reject {program}:\n{run.out}{run.err[-2000:]}")
        return run


def installed(name: str) -> str:
    path = shutil.which(name, path=Path(sys.executable).parent) or shutil.which(name)
    if path is None:
        raise BenchmarkError(f"{name} is not installed; `pip install --editable '.[dev]'` brings it")
    return path


def median(runs: Iterable[Measurement]) -> Measurement:
    ordered = sorted(runs, key=lambda run: run.wall)
    return ordered[len(ordered) // 2]


def timed(work: str, run: Measurement) -> Row:
    return Row(work, f"{run.wall:.2f} s ({run.cpu:.2f} s of CPU)")


def against(row: Row, ratio: float, most: float, peer: str) -> Row:
    return row._replace(ratio=f"{ratio:.3f}x {peer}", target=f"at most {most:.3g}x", is_met=ratio <= most)


def peak_memory(work: str, runs: Iterable[Measurement], most: int) -> Row:
    peak = max(run.megabytes for run in runs)
    return Row(work, f"{peak:.0f} MB", "", f"under {most} MB a process", peak < most)


def table(rows: Iterable[Row]) -> str:
    verdicts = {None: "", True: "yes", False: "no"}
    lines = [("Work", "Measured", "Ratio", "Target", "Met"), ("---",) * 5]
    lines += [(*row[:4], verdicts[row.is_met]) for row in rows]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
