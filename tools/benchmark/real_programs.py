"""Programs in public projects, each linted once with no cache."""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.cases.exporting import check_arguments, export
from tools.benchmark.bench import Bench, BenchmarkError, Row, against, installed, median, timed
from tools.measuring import Measurement
from tools.packages import REPOSITORY

_LISTS = [REPOSITORY / "tests" / "cases" / "real" / name for name in ("bugs.json", "planted.json")]
_TARGET_FOR_MEDIAN, _TARGET_FOR_SLOWEST = 0.4, 2


def real_rows(bench: Bench, clones: Path, referee: Measurement) -> Iterator[Row]:
    runs: list[tuple[str, Measurement]] = []
    for case in (case for each in _LISTS for case in json.loads(each.read_text())):
        project = case.get("repo") or case["wheel"]
        with TemporaryDirectory(dir=bench.scratch) as scratch:
            folder = Path(scratch, project.rpartition("/")[2])  # Some import their own folder by name.
            try:
                export(case, folder, clones)
            except (RuntimeError, OSError, subprocess.SubprocessError) as problem:
                raise BenchmarkError(f"could not set up {project}: {problem}") from None
            run = bench.run((installed("placelint"), *check_arguments(case)), folder)
        row = timed(f"  {project} {case['entry']}", run)
        print(f"{row.work}: {row.measured}", file=sys.stderr)
        runs.append((project, run))
    typical = median(run for _, run in runs)
    project, slowest = max(runs, key=lambda each: each[1].wall)
    for work, run, most in (
        (f"The median of {len(runs)} real programs", typical, _TARGET_FOR_MEDIAN),
        (f"The slowest, in {project}", slowest, _TARGET_FOR_SLOWEST),
    ):
        yield against(timed(work, run), run.wall / referee.wall, most, "the referee")
