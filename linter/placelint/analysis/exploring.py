"""Follows paths from entries, and gathers their findings and coverage."""

from __future__ import annotations

from collections.abc import Sequence

from placelint.analysis.coverage import CoverageTally
from placelint.analysis.paths import is_worth_another_run, run_to_the_end
from placelint.analysis.runs import Entry, Run
from placelint.analysis.verdicts import Judge, Key, demoted
from placelint.interpreter.state.plan import Plan
from placelint.messages.findings import Finding
from placelint.rule import Rule
from placelint.source import Site
from placelint.syntax.unit import Unit
from placelint.tensorflow.runtime.state import Assumptions

_CHEAP_ENOUGH_TO_REPEAT = 300_000  # Steps.
_MOST_PROCESSES = 8


class Explorer:
    def __init__(self, unit: Unit, rules: Sequence[Rule]) -> None:
        self._rules = rules
        self.coverage = CoverageTally(unit)
        self.findings: dict[Key, Finding] = {}
        self.called: set[Site] = set()

    def explore(self, entry: Entry, assumptions: Assumptions, doubt: str = "") -> Run:
        """Follows the likeliest path, and then the other arms of its undecided conditions."""
        first = self.follow(entry, assumptions, Plan(), doubt)
        is_promising = first.trace.scopes or any(not scope.owners for scope in self.coverage.written)
        has_choice = any(is_worth_another_run(entry, each.site) for each in first.machine.decisions)
        if has_choice and is_promising and first.steps < _CHEAP_ENOUGH_TO_REPEAT:
            self.follow(entry, assumptions, Plan(inverted=True), doubt)
        for process in range(min(first.machine.processes_started, _MOST_PROCESSES)):
            self.follow(entry, assumptions, Plan(process=process), doubt)
        return first

    def follow(self, entry: Entry, assumptions: Assumptions, plan: Plan, doubt: str = "") -> Run:
        """Follows one path. `doubt` says why the real program may not take it, and makes errors warnings."""
        run, plan = run_to_the_end(entry, assumptions, plan)
        self.coverage.add(run)
        self.called |= run.machine.called
        self.coverage.mark_discarded(run.trace)
        # A run with no doubt may confirm an error that an earlier one could only warn of.
        known = {key for key, each in self.findings.items() if doubt or each.severity == "error"}
        judge = Judge(entry, assumptions, self._rules, self.coverage.add_faults)
        for key, finding in judge.confirmed(run, plan, known).items():
            if finding.severity == "error":
                self.findings[key] = demoted(finding, doubt) if doubt else finding
            else:
                self.findings.setdefault(key, finding)
        return run
