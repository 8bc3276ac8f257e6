"""Checks one file: as a program, and then each function with a scope that the program does not reach."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

from placelint.analysis.callers import call_named, call_owners
from placelint.analysis.coverage import Coverage
from placelint.analysis.jobs import Job, Project, Report
from placelint.analysis.paths import run_to_the_end
from placelint.analysis.runs import Entry, Run
from placelint.analysis.scopes import WrittenScope
from placelint.analysis.verdicts import Judge, Key, demoted
from placelint.interpreter.paths import Plan
from placelint.messages.findings import Finding
from placelint.models.tensorflow.runtime import Assumptions
from placelint.models.tensorflow.visibility import Configuration
from placelint.rule import Rule
from placelint.source import Site

_MANY_GPUS = 8
_GRAPH_STYLE = re.compile(
    r"import tensorflow\.compat\.v1|compat import v1|\b(get_variable|variable_scope|Session)\("
)


def check(job: Job, project: Project, rules: Sequence[Rule]) -> Report:
    checker = _Checker(job, project, rules)
    if job.as_program:
        checker.check_program()
    for call in job.calls:
        checker.explore(Entry(job, project, partial(call_named, call=call)), checker.declared)
    if job.as_library:
        checker.check_functions()
    return checker.coverage.report(tuple(checker.findings.values()))


class _Checker:
    def __init__(self, job: Job, project: Project, rules: Sequence[Rule]) -> None:
        assert job.found.unit is not None
        self._job, self._project, self._rules = job, project, rules
        self._source = job.found.unit.source
        self.declared = Assumptions(job.version, job.hardware)
        self.coverage = Coverage(job.found.unit)
        self.findings: dict[Key, Finding] = {}

    def check_program(self) -> None:
        entry = Entry(self._job, self._project)
        run = self.explore(entry, self.declared)
        if (
            self._job.hardware is None
            and run.machine.aborted_by
            and run.runtime.state(Configuration).was_asked
        ):
            run = self.explore(entry, self.declared._replace(gpus=_MANY_GPUS))
        self.coverage.note_program(run)

    def explore(self, entry: Entry, assumptions: Assumptions) -> Run:
        """Follows the likeliest path, and then the other arms of its undecided conditions."""
        judge = Judge(entry, assumptions, self._rules)
        first = self._follow(judge, entry, assumptions, Plan())
        if first.machine.decisions and first.trace.scopes:
            self._follow(judge, entry, assumptions, Plan(inverted=True))
        return first

    def _follow(self, judge: Judge, entry: Entry, assumptions: Assumptions, plan: Plan) -> Run:
        run, plan = run_to_the_end(entry, assumptions, plan)
        self.coverage.add(run)
        self.findings.update(judge.confirmed(run, plan, set(self.findings)))
        return run

    def check_functions(self) -> None:
        assumptions = Assumptions(
            self._job.version,
            None,
            has_unknown_caller=True,
            starts_in_graph=_GRAPH_STYLE.search(self._source.text) is not None,
        )
        for scope in self.coverage.written:
            if scope.owners and not self.coverage.has_reached(scope):
                self._check_function(scope, assumptions)

    def _check_function(self, scope: WrittenScope, assumptions: Assumptions) -> None:
        entry = Entry(self._job, self._project, partial(call_owners, owners=scope.owners))
        plan = Plan(goal=Site(self._source, scope.call[1], scope.call[2]))
        before = set(self.findings)
        if self._job.hardware is not None and not self._is_referenced(scope):
            assumptions = assumptions._replace(hardware=self._job.hardware)
        judge = Judge(entry, assumptions, self._rules)
        run = self._follow(judge, entry, assumptions, plan)
        if not self.coverage.has_reached(scope) and run.machine.decisions:
            self._follow(
                judge,
                entry,
                assumptions,
                plan._replace(
                    inverted=False,
                    flipped=frozenset(decision.site for decision in run.machine.decisions[-1:]),
                ),
            )
        new = [key for key, each in self.findings.items() if key not in before and each.severity == "error"]
        if new and self._job.hardware is not None and assumptions.hardware is None:
            note = "The program does not get here on the declared hardware and arguments."
            self.findings.update({key: demoted(self.findings[key], note) for key in new})

    def _is_referenced(self, scope: WrittenScope) -> bool:
        """Whether something may call the function, perhaps only on other hardware."""
        name = scope.owners[0][3]
        return len(re.findall(rf"\b{name}\b", self._source.text)) > 1 or self._project.is_mentioned(name)
