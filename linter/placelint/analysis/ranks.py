"""Judges a program that a launcher starts once for each GPU, as each of those processes."""

from __future__ import annotations

from collections.abc import Mapping

from placelint.analysis.exploring import Explorer
from placelint.analysis.runs import Entry, Run
from placelint.analysis.verdicts import Key
from placelint.messages.findings import Finding
from placelint.tensorflow.runtime.state import Assumptions

_STEPS_FOR_RANKS = 3_000_000
_NEEDS_LAUNCHER = "This happens only if a launcher such as `mpirun` or `srun` sets the rank's variables."


def explore_other_ranks(explorer: Explorer, program: Entry, assumptions: Assumptions, first: Run) -> None:
    """`first` is rank 0, and all the findings so far are its own."""
    launch = first.runtime.python.environ.launch
    count = launch.processes
    if count is None or count == 1:
        return
    # The last rank is the likeliest to ask for too much, so a long program that cannot afford all has that.
    affordable = max(1, _STEPS_FOR_RANKS // (first.steps + 1))
    ranks = [*range(1, count - 1)[: affordable - 1], count - 1]
    if len(ranks) < count - 1:
        first.machine.lose_sight(
            f"Ranks {len(ranks)} to {count - 2} were not judged, because the program is long.",
            "Declare fewer GPUs to judge every rank.",
        )
    if launch.is_needed:
        _name_rank(explorer, {}, 0, count)
        for rank in ranks:
            before = dict(explorer.findings)
            explorer.explore(program, assumptions._replace(rank=rank))
            _name_rank(explorer, before, rank, count)
    if launch.is_allowed_for:
        for rank in (0, *ranks):
            before = dict(explorer.findings)
            explorer.explore(
                program, assumptions._replace(rank=rank, has_rank_variables=True), _NEEDS_LAUNCHER
            )
            _name_rank(explorer, before, rank, count)


def _name_rank(explorer: Explorer, before: Mapping[Key, Finding], rank: int, count: int) -> None:
    note = f"It arises on rank {rank}, with one process for each of {count} GPUs."
    for key, finding in explorer.findings.items():
        if key in before and before[key].severity == finding.severity:
            explorer.findings[key] = before[key]
        else:
            explorer.findings[key] = finding._replace(notes=(*finding.notes, note))
