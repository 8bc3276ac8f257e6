"""Choosing the paths to follow through a program's undecided conditions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from placelint.analysis.runs import Entry, Run, run
from placelint.interpreter.state.plan import Plan
from placelint.source import Site
from placelint.tensorflow.runtime.state import Assumptions

_MOST_RETRIES = 4
_MOST_EXPOSED_HANDLERS = 3
_MOST_RETRIES_AT_ONE_PLACE = 2


def run_to_the_end(entry: Entry, assumptions: Assumptions, plan: Plan) -> tuple[Run, Plan]:
    """An arm that raises is not taken, so a run that ends that way is tried again with the other."""
    first = latest = _run_past_last_handlers(entry, assumptions, plan)
    tried: set[Site] = set()
    stops: Counter[Site] = Counter()
    retried = plan
    while latest.machine.aborted_by is not None and len(tried) < _MOST_RETRIES:
        machine = latest.machine
        stops[machine.last_site] += 1
        untried = {decision.site for decision in machine.decisions} - tried
        site = next((each for each in reversed(machine.relied_on) if each in untried), None)
        is_stuck = stops[machine.last_site] > _MOST_RETRIES_AT_ONE_PLACE
        if site is None or is_stuck:
            break
        tried.add(site)
        retried = retried.flipping(site)
        latest = _run_past_last_handlers(entry, assumptions, retried)
    return (latest, retried) if latest.machine.aborted_by is None else (first, plan)


def _run_past_last_handlers(entry: Entry, assumptions: Assumptions, plan: Plan) -> Run:
    """A handler after which the program does no more work hides nothing, so it is taken out of the way."""
    latest = run(entry, assumptions, plan)
    for _ in range(_MOST_EXPOSED_HANDLERS):
        catch = latest.machine.attempts.last_catch(is_whole_program=not assumptions.has_unknown_caller)
        if catch is None or catch.attempt in plan.exposed:
            break
        is_foreseen = catch.names_the_failure and latest.machine.aborted_by is None
        plan = plan._replace(exposed=plan.exposed | {catch.attempt})
        with_handler, latest = latest, run(entry, assumptions, plan)
        latest.machine.attempts.with_handler = with_handler.machine
        latest.foreseen_in = with_handler if is_foreseen else None
    return latest


class Variation(NamedTuple):
    base: Plan
    flipped: Sequence[Site]
    overturns: bool = False  # The sites are those of presumptions, and not of decisions.

    @property
    def plan(self) -> Plan:
        return (self.base.overturning if self.overturns else self.base.flipping)(*self.flipped)


def variations(plan: Plan, sites: Sequence[Site], *, overturns: bool = False) -> Iterator[Variation]:
    """Plans that between them take every pair of the conditions all four ways."""
    masks = [list(sites)] if sites else []
    for bit in range(max(len(sites) - 1, 0).bit_length()):
        masks += [[site for index, site in enumerate(sites) if index >> bit & 1 == side] for side in (0, 1)]
    return (Variation(plan, mask, overturns) for mask in masks)
