"""Measures placelint beside pyflakes, ruff and real TensorFlow, and prints a Markdown table.

The exit status is 1 if a target is missed. See docs/performance.md.
"""

from __future__ import annotations

import argparse
import os
import platform
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from tools.benchmark.bench import Bench, BenchmarkError, Row, table, timed
from tools.benchmark.growth import growth_rows
from tools.benchmark.programs import editor_rows, large_rows, program_rows, referee_time
from tools.benchmark.real_programs import real_rows
from tools.benchmark.whole_tree import tree_rows
from tools.packages import tree

_PARTS = ("tree", "program", "editor", "real", "large", "growth")


def _rows(bench: Bench, options: argparse.Namespace) -> Iterator[Row]:
    parts = options.only or [part for part in _PARTS if part != "real" or options.clones]
    if "tree" in parts:
        yield from tree_rows(bench, options.tree or tree())
    if {"program", "editor", "real"}.intersection(parts):
        referee = referee_time(bench)
        yield timed("The referee on one program", referee)
        if "program" in parts:
            yield from program_rows(bench, referee)
        if "editor" in parts:
            yield from editor_rows(options.edits, referee)
        if "real" in parts:
            yield from real_rows(bench, options.clones, referee)
    if "large" in parts:
        yield from large_rows(bench)
    if "growth" in parts:
        yield from growth_rows(bench)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.benchmark", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=_PARTS, help="measure only these parts")
    parser.add_argument("--repeats", type=int, default=3, metavar="N", help="runs of each command")
    parser.add_argument("--edits", type=int, default=1000, metavar="N", help="edits in the editor")
    parser.add_argument("--tree", type=Path, metavar="FOLDER", help="use this, not the pinned packages")
    parser.add_argument("--clones", type=Path, metavar="FOLDER", help="the real projects, each as OWNER+NAME")
    options = parser.parse_args()
    if options.repeats < 1 or options.edits < 2:
        parser.error("it takes at least one repeat and two edits")
    if "real" in (options.only or ()) and not options.clones:
        parser.error("the real programs need --clones")
    for folder in (options.tree, options.clones):
        if folder and not folder.is_dir():
            parser.error(f"there is no folder `{folder}`")
    load, rows = os.getloadavg()[0], []
    with tempfile.TemporaryDirectory(prefix="placelint-benchmark-") as scratch:
        try:
            for row in _rows(Bench(Path(scratch), options.repeats), options):
                print(f"{row.work}: {row.measured}", file=sys.stderr)
                rows.append(row)
        except BenchmarkError as problem:
            parser.exit(2, f"{problem}\n")
    machine = f"{os.cpu_count()} {platform.machine()} cores, Python {platform.python_version()}"
    print(f"{machine}, load {load:.1f} at the start, median of {options.repeats}.\n\n{table(rows)}")
    return 1 if any(row.is_met is False for row in rows) else 0


if __name__ == "__main__":
    sys.exit(main())
