"""Lints the pinned packages with two commits of placelint, and shows what changed.

    python -m tools.guard OLD [NEW] [--tree FOLDER]

Without NEW it uses the working tree. Both run with this environment's dependencies, and no cache.
The exit status is 1 if NEW has a new error or a new crash, or reaches or resolves fewer scopes.
"""

from __future__ import annotations

import argparse
import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from tools.measuring import Measurement, measure
from tools.packages import REPOSITORY, tree

_SOURCE_ROOTS = ("linter", "rules")
_CRASH = "internal error"


class Outcome(NamedTuple):
    findings: dict[str, str]  # Each message, by its place, severity and rule.
    errors: set[str]  # Keys of `findings`.
    crashes: set[str]
    incomplete: set[str]
    skipped_scopes: set[str]
    counts: dict[str, int]
    run: Measurement


def export(commit: str | None, folder: Path) -> None:
    """Copies out the source of a commit, or else of the working tree."""
    folder.mkdir()
    if commit is None:
        for name in _SOURCE_ROOTS:
            shutil.copytree(REPOSITORY / name, folder / name)
    else:
        command = ("git", "archive", "--end-of-options", commit, *_SOURCE_ROOTS)
        archive = subprocess.run(command, cwd=REPOSITORY, capture_output=True, check=False)
        if archive.returncode:
            raise ValueError(f"cannot read the commit `{commit}`: {archive.stderr.decode().strip()}")
        subprocess.run(("tar", "-x"), cwd=folder, input=archive.stdout, check=True)
    compileall.compile_dir(folder, quiet=2)  # As an installer would, so that it is not timed.


def lint(source: Path, folder: Path) -> Outcome:
    command = (sys.executable, "-m", "placelint", "check", "--no-cache", "--verbose", "--output-format=json")
    path = os.pathsep.join(str(source / name) for name in _SOURCE_ROOTS)
    return read_outcome(measure(command, folder, {"PYTHONPATH": path}))


def read_outcome(run: Measurement) -> Outcome:
    try:
        report = json.loads(run.out)
    except ValueError:
        last_words = run.err.strip().rpartition("\n")[2]
        crash = f"no report, and exit status {run.status}: {last_words}"
        return Outcome({}, set(), {crash}, set(), set(), {"scopes": 0, "reached": 0, "resolved": 0}, run)
    coverage = report["coverage"]
    gaps = {_gap(gap) for gap in coverage["incomplete"]}
    crashes = {_gap(gap) for gap in coverage["incomplete"] if gap["reason"].startswith(_CRASH)}
    return Outcome(
        {_key(finding): finding["message"] for finding in report["findings"]},
        {_key(finding) for finding in report["findings"] if finding["severity"] == "error"},
        crashes,
        gaps - crashes,
        {_gap(gap) for gap in coverage.get("skipped", ()) if gap["reason"].startswith("scope:")},
        {name: coverage[name] for name in ("scopes", "reached", "resolved")},
        run,
    )


def _key(finding: dict[str, Any]) -> str:
    return "{path}:{line}: {severity}[{rule}]".format_map(finding)


def _gap(gap: dict[str, Any]) -> str:
    return "{path}:{line}: {reason}".format_map(gap)


def changes(old: Outcome, new: Outcome) -> Iterator[str]:
    had, has = ({f"{key} {text}" for key, text in outcome.findings.items()} for outcome in (old, new))
    for title, before, after in (
        ("Findings", had, has),
        ("Crashes", old.crashes, new.crashes),
        ("Incomplete", old.incomplete, new.incomplete),
        ("Scopes left unresolved", old.skipped_scopes, new.skipped_scopes),
    ):
        yield f"{title}: {len(before)} -> {len(after)}"
        yield from (f"  {'+' if line in after else '-'} {line}" for line in sorted(before ^ after))
    yield "Coverage: " + ", ".join(f"{name} {old.counts[name]} -> {new.counts[name]}" for name in old.counts)
    yield f"Wall time: {old.run.wall:.1f} s -> {new.run.wall:.1f} s"
    yield f"CPU time: {old.run.cpu:.1f} s -> {new.run.cpu:.1f} s"
    yield f"Peak memory: {old.run.megabytes:.0f} MB -> {new.run.megabytes:.0f} MB"


def is_worse(old: Outcome, new: Outcome) -> bool:
    covers_less = any(new.counts[name] < old.counts[name] for name in ("reached", "resolved"))
    return bool(new.errors - old.errors or new.crashes - old.crashes or covers_less)


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m tools.guard", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("old", metavar="OLD", help="a commit")
    parser.add_argument("new", metavar="NEW", nargs="?", help="a commit; by default, the working tree")
    parser.add_argument("--tree", type=Path, metavar="FOLDER", help="lint this, not the pinned packages")
    options = parser.parse_args()
    if options.tree and not options.tree.is_dir():
        parser.error(f"there is no folder `{options.tree}`")
    with tempfile.TemporaryDirectory() as scratch:
        sources = Path(scratch, "old"), Path(scratch, "new")
        try:
            for commit, source in zip((options.old, options.new), sources, strict=True):
                export(commit, source)
        except ValueError as problem:
            parser.error(str(problem))
        old, new = (lint(source, options.tree or tree()) for source in sources)
    print(*changes(old, new), sep="\n")
    return 1 if is_worse(old, new) else 0


if __name__ == "__main__":
    sys.exit(main())
