"""Follows paths from entries, and gathers their findings and coverage."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

from placelint.analysis.children import explore_children
from placelint.analysis.coverage import CoverageTally
from placelint.analysis.demoting import demoted
from placelint.analysis.jobs import Report
from placelint.analysis.paths import run_to_the_end
from placelint.analysis.runs import Entry, Run
from placelint.analysis.verdicts import Judge, Key, findings_of, inherited_by
from placelint.analysis.version_signs import VersionSigns
from placelint.interpreter.state.plan import Plan
from placelint.messages.findings import Finding
from placelint.rule import Rule
from placelint.source import Site
from placelint.syntax.unit import Unit
from placelint.tensorflow.runtime.state import Assumptions

_CHEAP_ENOUGH_TO_REPEAT = 300_000  # Steps.
_MOST_ENDINGS = 8
_MOST_COMMANDS = 256


class Explorer:
    def __init__(self, unit: Unit, rules: Sequence[Rule]) -> None:
        self._rules = rules
        self.coverage = CoverageTally(unit)
        self.findings: dict[Key, Finding] = {}
        self.called: set[Site] = set()
        self.signs = VersionSigns()

    def report(self) -> Report:
        return self.coverage.report(tuple(self.findings.values()))

    def explore(self, entry: Entry, assumptions: Assumptions, doubt: str = "") -> Run:
        """Follows each of the program's commands, and returns the run that got furthest."""
        best = self._explore_command(entry, assumptions, Plan(), doubt)
        command, commands = 1, best.machine.commands
        while command < min(commands, _MOST_COMMANDS):
            run = self._explore_command(entry, assumptions, Plan(command=command), doubt)
            command, commands = command + 1, max(commands, run.machine.commands)
            best = max(best, run, key=lambda each: (bool(each.trace.executions), each.machine.work))
        if commands > _MOST_COMMANDS:
            best.machine.hit_limit("it has too many commands to follow them all")
            self.coverage.add(best)
        return best

    def _explore_command(self, entry: Entry, assumptions: Assumptions, plan: Plan, doubt: str) -> Run:
        """Follows the likeliest path, and then the other arms of its undecided conditions."""
        first = self.follow(entry, assumptions, plan, doubt)
        is_promising = first.trace.scopes or any(not scope.owners for scope in self.coverage.written)
        if first.machine.decisions and is_promising and first.steps < _CHEAP_ENOUGH_TO_REPEAT:
            self.follow(entry, assumptions, plan._replace(inverted=True), doubt)
        for ending in islice(first.machine.other_endings, _MOST_ENDINGS):
            self.follow(entry, assumptions, plan._replace(goal=ending), doubt)
        left_out = explore_children(
            first, lambda lineage: self.follow(entry, assumptions, plan._replace(process=lineage), doubt)
        )
        if left_out is not None:
            first.machine.lose_sight(
                "The program starts too many processes, so this one was not followed.",
                "Name the function that it runs with `--entry`.",
                left_out.stack,
            )
            self.coverage.add(first)
        return first

    def _has_news(self, run: Run) -> bool:
        found = findings_of(run, self._rules)
        return any(self.findings.get(key) != finding for key, finding in found.items())

    def follow(self, entry: Entry, assumptions: Assumptions, plan: Plan, doubt: str = "") -> Run:
        """Follows one path. `doubt` says why the real program may not take it, and makes errors warnings."""
        run, taken = run_to_the_end(entry, assumptions, plan)
        if run.machine.importer.is_a_survey and self._has_news(run):
            # A survey runs modules out of order, so no finding rests on it.
            entry.imports_all = True
            run, taken = run_to_the_end(entry, assumptions, plan)
        self.coverage.add(run)
        self.signs.add(run)
        self.called |= run.machine.called
        self.coverage.mark_discarded(run.trace)

        inherited = inherited_by(run, self._rules)

        # A run with no doubt may confirm an error that an earlier one could only warn of.
        def is_known(key: Key) -> bool:
            return key in self.findings and bool(
                doubt or key in inherited or self.findings[key].severity == "error"
            )

        judge = Judge(entry, assumptions, self._rules, self.coverage.add_faults)
        for key, finding in judge.confirmed(run, taken, is_known).items():
            if finding.severity == "error":
                self.findings[key] = demoted(finding, doubt) if doubt else finding
            else:
                self.findings.setdefault(key, finding)
        return run
