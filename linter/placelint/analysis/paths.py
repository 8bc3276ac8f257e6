"""Choosing the paths to follow through a program's undecided conditions."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from placelint.analysis.runs import Entry, Run, run
from placelint.interpreter.paths import Plan
from placelint.models.tensorflow.runtime import Assumptions
from placelint.source import Site

_MOST_RETRIES = 4
_STEPS_FOR_RETRIES = 20_000


def run_to_the_end(entry: Entry, assumptions: Assumptions, plan: Plan) -> tuple[Run, Plan]:
    """An arm that raises is not taken, so a run that ends that way is tried again with the other."""
    first = latest = run(entry, assumptions, plan)
    tried: set[Site] = set()
    retried = plan
    # A long run that has met no scope is probably stopped by something other than its last few decisions.
    retries = (
        _MOST_RETRIES
        if first.trace.scopes
        else min(_MOST_RETRIES, 1 + _STEPS_FOR_RETRIES // (first.steps + 1))
    )
    while latest.machine.aborted_by is not None and len(tried) < retries:
        site = next(
            (each.site for each in reversed(latest.machine.decisions) if each.site not in tried), None
        )
        if site is None:
            break
        tried.add(site)
        retried = retried.flipping(site)
        latest = run(entry, assumptions, retried)
    return (latest, retried) if latest.machine.aborted_by is None else (first, plan)


class Variation(NamedTuple):
    base: Plan
    flipped: Sequence[Site]

    @property
    def plan(self) -> Plan:
        return self.base.flipping(*self.flipped)


def variations(plan: Plan, sites: Sequence[Site]) -> Iterator[Variation]:
    """Plans that between them take every pair of the conditions all four ways."""
    masks = [list(sites)] if sites else []
    for bit in range(max(len(sites) - 1, 0).bit_length()):
        masks += [[site for index, site in enumerate(sites) if index >> bit & 1 == side] for side in (0, 1)]
    return (Variation(plan, mask) for mask in masks)
