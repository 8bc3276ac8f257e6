"""Fixes a copy of one failing case."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

from placelint import Options, Workspace
from placelint.output.diffs import rewrite_diff
from placelint.project.fixes.applying import write_rewrites

_CASES = Path(__file__).parents[2] / "tests" / "cases"


class Case(NamedTuple):
    name: str  # Such as "modern/tf2/game_agent_bad.py@2.22".
    program: Path
    devices: str
    tensorflow: str

    @property
    def needs_servers(self) -> bool:
        return self.name.startswith("clusters/")


class Outcome(NamedTuple):
    case: Case  # Its program is the fixed copy.
    diff: str
    is_fixed: bool  # Something was changed, and no error is left.
    is_safe: bool  # `--fix` alone does that.
    is_stable: bool  # A second `--fix` changes nothing.
    advice: tuple[str, ...]  # The help of the errors that are left.


def failing_cases() -> Iterator[Case]:
    for verdicts in sorted(_CASES.glob("*/verdicts.jsonl")):
        for row in map(json.loads, verdicts.read_text().splitlines()):
            if row["verdict"] == "fails":
                name = f"{verdicts.parent.name}/{row['program']}@{row['tensorflow']}"
                yield Case(name, verdicts.parent / row["program"], row["devices"], row["tensorflow"])


def copied(case: Case, folder: Path) -> Case:
    home = folder / case.name.replace("/", "-")
    rest = case.name.rpartition("@")[0].split("/")[3:]
    if rest:  # The program has a folder of its own.
        top = case.program.parents[len(rest) - 1]
        shutil.copytree(top, home, ignore=shutil.ignore_patterns("__pycache__"))
        return case._replace(program=home.joinpath(*rest))
    home.mkdir(parents=True)
    return case._replace(program=Path(shutil.copy(case.program, home)))


def fix_case(original: Case, folder: Path) -> Outcome:
    """With `--fix`, and then with `--fix --unsafe-fixes` if an error is left."""
    case = copied(original, folder)
    workspace = Workspace(Options(devices=case.devices, tensorflow=case.tensorflow, cache=False))
    with chdir(case.program.parent):
        fixed = workspace.fix(case.program)
        is_safe = bool(fixed.rewrites) and not fixed.result.errors
        if not is_safe and any(finding.fixes for finding in fixed.result.findings):
            fixed = workspace.fix(case.program, unsafe=True)
        write_rewrites(fixed.rewrites)
        is_stable = not fixed.rewrites or not workspace.fix(case.program, unsafe=not is_safe).rewrites
    diff = b"".join(rewrite_diff(each, fixed.result.sources) for each in fixed.rewrites).decode()
    left = fixed.result.errors
    return Outcome(case, diff, bool(diff) and not left, is_safe, is_stable, tuple(each.help for each in left))
