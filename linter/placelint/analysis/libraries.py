"""Chooses and calls the functions of a file that its program, if it has one, does not reach."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property, partial
from itertools import islice

from placelint.analysis.callers import Caller, call_owners, is_test, was_skipped
from placelint.analysis.exploring import Explorer
from placelint.analysis.jobs import AnalysisJob, ProjectView
from placelint.analysis.runs import Entry, Run
from placelint.analysis.scopes import CHOOSES_DEVICE, Owners, WrittenScope, definitions
from placelint.interpreter.state.plan import Plan
from placelint.source import Site, Source
from placelint.syntax.tree import Class
from placelint.syntax.unit import Unparsable
from placelint.tensorflow.behaviour import BEHAVIOURS
from placelint.tensorflow.runtime.state import Assumptions

_MOST_CALLERS = 3
_MOST_TESTS = 4
_GRAPH_STYLE = re.compile(
    r"import tensorflow\.compat\.v1|compat import v1|\b(get_variable|variable_scope|Session|placeholder)\("
)
_EXPECTS_FAILURE = re.compile(r"assertRaises|pytest\.raises")
_WITH_DEFAULTS = "This happens when the arguments that have defaults are left out."
_NOT_REACHED = "The program does not get here on the declared hardware and arguments."


def _text(source: Source, owners: Owners) -> str:
    return source.text[owners[-1].start : owners[-1].end]


def _is_collected(owners: Owners) -> bool:
    """Whether a test runner would find the function."""
    return is_test(owners) and all(isinstance(node, Class) for node in owners[:-1])


class UncalledFunctions:
    def __init__(self, job: AnalysisJob, project: ProjectView, explorer: Explorer, *, has_run: bool) -> None:
        """`has_run` says that the file is a program, and that it ran ops."""
        assert job.found.unit is not None
        self._job, self._project, self._explorer = job, project, explorer
        self._unit, self._source = job.found.unit, job.found.unit.source
        self._has_run = has_run
        self._coverage = explorer.coverage
        self._expects_failures = _EXPECTS_FAILURE.search(self._source.text) is not None
        self._has_graph_style = cache(lambda source: _GRAPH_STYLE.search(source.text) is not None)
        self._tried: set[tuple[object, ...]] = set()

    def check(self) -> None:
        scopes = [scope for scope in self._coverage.written if scope.owners]
        missed = [scope for scope in scopes if not self._coverage.has_reached(scope)]
        functions: list[Owners] = []
        with suppress(Unparsable):  # Coverage has reported it.
            functions = list(definitions(self._unit))
        for owners in filter(_is_collected, functions if self._job.as_tests else ()):
            if not self._was_called(owners):
                self._call(self._job, owners, is_named_test=True)
        for scope in missed:
            self._run_tests_that_expect_failure(scope, functions)
            self._reach(scope)
        for owners in functions:
            if CHOOSES_DEVICE.search(_text(self._source, owners)) and not self._was_called(owners):
                self._call(self._job, owners)
        for scope in missed:
            self._resolve(scope, functions)

    def _was_called(self, owners: Owners) -> bool:
        return Site(self._source, owners[-1].start, owners[-1].end) in self._explorer.called

    def _run_tests_that_expect_failure(self, scope: WrittenScope, functions: list[Owners]) -> None:
        """A test's helper may be written to fail, which only shows when the test calls it."""
        if is_test(scope.owners) or not self._expects_failures:
            return
        name = next((node.name for node in scope.owners if not isinstance(node, Class)), "")
        tests = ((owners, _text(self._source, owners)) for owners in functions if name and is_test(owners))
        callers = (owners for owners, text in tests if name in text and _EXPECTS_FAILURE.search(text))
        for owners in islice(callers, _MOST_TESTS):
            if not self._coverage.has_reached(scope):
                self._call(self._job, owners)

    def _reach(self, scope: WrittenScope) -> None:
        plan = Plan(goal=Site(self._source, scope.call.start, scope.call.end))
        if self._coverage.has_reached(scope):
            return
        run = self._call(self._job, scope.owners, plan)
        if run and run.machine.decisions and not self._coverage.has_reached(scope):
            self._call(self._job, scope.owners, plan.flipping(run.machine.decisions[-1].site))
        if not self._coverage.has_reached(scope):
            other = self._call(self._job, scope.owners, plan, in_other_mode=True)
            if other and was_skipped(other.machine):
                return
        if not self._coverage.has_reached(scope) and any(isinstance(node, Class) for node in scope.owners):
            self._call(self._job, scope.owners, plan, Caller.ANY_SELF)

    def _resolve(self, scope: WrittenScope, functions: list[Owners]) -> None:
        """Looks for the scope's device in default arguments, then in callers, then in tests."""
        if self._coverage.has_resolved(scope):
            return
        plan = Plan(goal=Site(self._source, scope.call.start, scope.call.end))
        self._call(self._job, scope.owners, plan, Caller.DEFAULTS)
        names = "|".join(re.escape(node.name) for node in scope.owners[:2] if not node.name.startswith("__"))
        mention = re.compile(rf"\b({names})\b")
        callers = (
            (self._job, owners)
            for owners in functions
            if owners != scope.owners[: len(owners)] and mention.search(_text(self._source, owners))
        )
        for found, most in ((callers, _MOST_CALLERS), (self._tests(mention), _MOST_TESTS)):
            for job, owners in islice(found, most):
                if self._coverage.has_resolved(scope):
                    return
                self._call(job, owners)

    def _tests(self, mention: re.Pattern[str]) -> Iterator[tuple[AnalysisJob, Owners]]:
        package, dot, name = self._job.module.rpartition(".")
        for module in (f"{package}{dot}{name}_test", f"{package}{dot}test_{name}", f"tests.test_{name}"):
            found = self._project.find(module)
            if found is not None and found.unit is not None and mention.search(found.unit.source.text):
                job = self._job._replace(module=module, found=found)
                with suppress(Unparsable):
                    for owners in definitions(found.unit):
                        if is_test(owners) and mention.search(_text(found.unit.source, owners)):
                            yield job, owners

    def _call(
        self,
        job: AnalysisJob,
        owners: Owners,
        plan: Plan = Plan(),  # noqa: B008
        caller: Caller = Caller.ANY,
        *,
        in_other_mode: bool = False,
        is_named_test: bool = False,
    ) -> Run | None:
        assert job.found.unit is not None
        attempt = (job.module, owners[-1].start, plan, caller, in_other_mode)
        if attempt in self._tried:
            return None
        self._tried.add(attempt)
        # Something may call it, but perhaps only on other hardware than that declared.
        may_be_guarded = job.hardware is not None and self._may_be_guarded(owners)
        is_graph_code = not BEHAVIOURS[job.version].starts_with_v2_behaviour or self._has_graph_style(
            job.found.unit.source
        )
        assumptions = Assumptions(
            job.version,
            None if may_be_guarded else job.hardware,
            has_unknown_caller=True,
            has_outer_scopes=not is_test(owners),
            starts_eager=None if is_named_test else is_graph_code == in_other_mode,
        )
        entry = Entry(job, self._project, partial(call_owners, owners=owners, caller=caller), is_named_test)
        doubt = _WITH_DEFAULTS if caller is Caller.DEFAULTS else ""
        if (may_be_guarded and job.as_program and not is_test(owners)) or (
            self._has_run and job.hardware is not None
        ):
            doubt = _NOT_REACHED
        run = self._explorer.follow(entry, assumptions, plan, doubt)
        if was_skipped(run.machine) and assumptions.hardware is not None:
            # It is meant for other hardware, where it can still hold what fails on every machine.
            run = self._explorer.follow(entry, assumptions._replace(hardware=None), plan, doubt)
        return run

    def _may_be_guarded(self, owners: Owners) -> bool:
        if is_test(owners):  # A runner calls it, unless a decorator skips it.
            return any(node.decorators for node in owners)
        name = owners[0].name
        return self._words[name] > 1 or self._project.is_mentioned(name)

    @cached_property
    def _words(self) -> Counter[str]:
        return Counter(re.findall(r"\w+", self._source.text))
