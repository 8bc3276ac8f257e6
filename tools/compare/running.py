"""Runs one batch of the comparison."""

from __future__ import annotations

import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from placelint.api import Options, Workspace
from tools.compare.engine import replay
from tools.compare.outcomes import Outcome, PlacedOp, compare
from tools.compare.referee import ask
from tools.compare.writing import Program

LEAST_SAME_DEVICE = 0.99


class Comparison(NamedTuple):
    tally: Counter[str]
    problems: dict[str, list[str]]  # By program.

    @property
    def holds(self) -> bool:
        tally = self.tally
        judged = tally["places"] + tally["fails"]
        return (
            0 < judged == tally["same verdict"] and tally["same device"] >= LEAST_SAME_DEVICE * tally["ops"]
        )

    def __str__(self) -> str:
        tally = self.tally
        lines = [
            f"{name}: {first}" + (f", and {len(more)} more" if more else "")
            for name, (first, *more) in self.problems.items()
        ]
        lines += [
            ", ".join(f"{verdict} {tally[verdict]}" for verdict in ("places", "fails", "inconclusive")),
            f"same verdict {tally['same verdict']}/{tally['places'] + tally['fails']}, "
            f"same kind of failure {tally['same kind']}/{tally['fails']}, "
            f"same device {tally['same device']}/{tally['ops']} (of {tally['placed ops']} ops placed)",
        ]
        return "\n".join(lines)


def run(programs: Sequence[Program], *, engine_only: bool = False) -> Comparison:
    comparison = Comparison(Counter(), {})
    for program, answer in zip(programs, ask(programs), strict=True):
        outcome = replay(answer, program.version) if engine_only else lint(program)
        if outcome is None:
            continue
        tally, problems = compare(answer, outcome)
        comparison.tally.update(tally)
        if problems:
            comparison.problems[program.name] = problems
    return comparison


def lint(program: Program) -> Outcome:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"{program.name}.py")
        path.write_text(program.text)
        return lint_file(path, program.devices, program.version)


def lint_file(path: Path, devices: str, version: str) -> Outcome:
    """What `placelint check` and `placelint place` say of a file."""
    workspace = Workspace(Options(devices=devices, tensorflow=version, isolated=True, cache=False))
    result = workspace.check(path)
    if result.failures:
        raise RuntimeError(f"placelint failed on {path.name}: {result.failures[0]}")
    graphs = () if result.errors else workspace.place(path).graphs
    return Outcome(
        frozenset(finding.rule for finding in result.errors),
        [PlacedOp(op.name, op.op, op.device, op.line) for graph in graphs for op in graph.ops],
        frozenset(finding.rule for finding in result.findings if finding.severity == "warning"),
    )
