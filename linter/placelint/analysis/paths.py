"""Choosing the paths to follow through a program's undecided conditions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from placelint.analysis.runs import Entry, Run, run
from placelint.interpreter.paths import Plan
from placelint.models.tensorflow.runtime import Assumptions
from placelint.source import Site

_MOST_RETRIES = 4


def run_to_the_end(entry: Entry, assumptions: Assumptions, plan: Plan) -> tuple[Run, Plan]:
    """An arm that raises is not taken, so a run that ends that way is tried again with the other."""
    first = latest = run(entry, assumptions, plan)
    tried: set[Site] = set()
    retried = plan
    while latest.machine.aborted_by is not None and len(tried) < _MOST_RETRIES:
        site = next(
            (each.site for each in reversed(latest.machine.decisions) if each.site not in tried), None
        )
        if site is None:
            break
        tried.add(site)
        retried = retried.flipping(site)
        latest = run(entry, assumptions, retried)
    return (latest, retried) if latest.machine.aborted_by is None else (first, plan)


def variations(plan: Plan, sites: Sequence[Site]) -> Iterator[tuple[Plan, Sequence[Site]]]:
    """Plans that between them take every pair of the conditions all four ways, and what each flips."""
    masks = [list(sites)] if sites else []
    for bit in range(max(len(sites) - 1, 0).bit_length()):
        masks += [[site for index, site in enumerate(sites) if index >> bit & 1 == side] for side in (0, 1)]
    return ((plan.flipping(*mask), mask) for mask in masks)
