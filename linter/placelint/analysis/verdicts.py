"""Decides whether what one run found holds however the unknowns turn out."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from itertools import islice
from typing import NamedTuple

from placelint.analysis.demoting import demoted
from placelint.analysis.dependence import Dependence, before_the_fork, dependence_of
from placelint.analysis.paths import Variation, run_to_the_end, variations
from placelint.analysis.runs import Entry, Run
from placelint.analysis.runs import run as run_once
from placelint.interpreter.state.plan import Plan
from placelint.messages.diagnoses import finding_from
from placelint.messages.findings import Finding
from placelint.rule import Rule
from placelint.source import Site
from placelint.tensorflow.runtime.failures import Failures
from placelint.tensorflow.runtime.state import Assumptions
from placelint.trace import Trace

Key = tuple[str, str, int]
_STEPS_FOR_VARIATIONS = 600_000
_MOST_VARIATIONS = 64
_NEARBY_LINES = 10
_OTHER_MACHINES = (0, 1, 8)
_FORESEEN = "The program catches this failure, reports it and does nothing more."


def findings_of(run: Run, rules: Sequence[Rule]) -> dict[Key, Finding]:
    return _findings_in(run.trace, rules)


def inherited_by(run: Run, rules: Sequence[Rule]) -> set[Key]:
    """What a run that follows a child process found while it was still the parent's."""
    trace = before_the_fork(run)
    return set() if trace is None else set(_findings_in(trace, rules))


def _findings_in(trace: Trace, rules: Sequence[Rule]) -> dict[Key, Finding]:
    found: dict[Key, Finding] = {}
    for rule in rules:
        for diagnosis in rule.check(trace):
            site = diagnosis.at.site
            key = (rule.name, site.source.path, site.line)
            # What is amiss in an installed package's own device function is not the user's to change.
            if key not in found and not (site.source.installed_in and rule.severity == "warning"):
                found[key] = finding_from(diagnosis, rule.name, rule.severity)
    return found


def _errors(found: dict[Key, Finding]) -> list[Key]:
    return [key for key, finding in found.items() if finding.severity == "error"]


class _Outcome(NamedTuple):
    """What a replay shows. One that meets every error in question goes no further."""

    found: set[Key]
    errors: set[Key]
    stops_at: Site | None  # Where the program stops for a reason of its own.
    conditions: list[Site]
    met: set[Site]  # Every decision. The plan's word on any other changed nothing.


def _stop_of(run: Run) -> Site | None:
    return None if run.machine.aborted_by is None else run.machine.last_site


def _affordable(run: Run) -> int:
    """How many variations of the run to try."""
    return min(max(2, _STEPS_FOR_VARIATIONS // (run.steps + 1)), _MOST_VARIATIONS)


def _nearest(finding: Finding, sites: Sequence[Site]) -> list[Site]:
    """The site that comes most closely before one of the finding's lines, if any is near."""
    distances = {
        span.line - site.line: site
        for span in (finding.span, *finding.related)
        for site in sites
        if site.source.path == span.path and 0 <= span.line - site.line <= _NEARBY_LINES
    }
    return [distances[min(distances)]] if distances else []


def _quoted(site: Site) -> str:
    return " ".join(site.text.split())[:60]


class Judge:
    def __init__(
        self, entry: Entry, assumptions: Assumptions, rules: Sequence[Rule], on_replay: Callable[[Run], None]
    ) -> None:
        self._on_replay = on_replay
        self._entry = entry
        self._assumptions = assumptions
        self._rules = rules
        self._outcomes: dict[tuple[Assumptions, Plan], _Outcome] = {}
        self._found: dict[Key, Finding] = {}
        self._last_failure: int | None = None
        self._later_stop: Site | None = None  # Where the run in question stopped, after its errors.
        self._named: dict[Site, None] = {}  # Each has been replayed alone, and has avoided some error.

    def confirmed(self, run: Run, plan: Plan, is_known: Callable[[Key], bool]) -> dict[Key, Finding]:
        """The run's findings, but for those already known. An error that may not happen becomes a warning."""
        found = {key: each for key, each in findings_of(run, self._rules).items() if not is_known(key)}
        if run.foreseen_in is not None:
            uncaught = self._errors_in(run.foreseen_in.trace)
            found.update(
                {key: demoted(found[key], _FORESEEN) for key in _errors(found) if key not in uncaught}
            )
        in_question = {key: each for key, each in found.items() if each.failure not in self._entry.job.proved}
        if _errors(in_question):
            self._replay_for(in_question, run, plan)
        return found | in_question

    def _replay_for(self, found: dict[Key, Finding], run: Run, plan: Plan) -> None:
        dependence = dependence_of(run, set(_errors(found)), self._errors_in)
        self._found, self._last_failure = found, dependence.failures
        self._later_stop = _stop_of(run)
        self._try_other_arms(found, run, plan, dependence.conditions)
        self._try_without_presumptions(found, run, plan, dependence.presumptions)
        if _errors(found) and self._assumptions.hardware is not None:
            self._allow_for_guards(found, run, plan, dependence)
        if _errors(found) and self._assumptions.hardware is None and dependence.is_on_machine:
            self._try_other_machines(found, plan)

    def _errors_in(self, trace: Trace) -> set[Key]:
        rules = [rule for rule in self._rules if rule.severity == "error"]
        return set(_errors(_findings_in(trace, rules)))

    def _try_other_arms(
        self, found: dict[Key, Finding], run: Run, plan: Plan, conditions: list[Site]
    ) -> None:
        seen, pending = set(conditions), deque(variations(plan, conditions))
        # The first variation flips every condition. A long program cannot afford many of the others.
        for _ in range(_affordable(run)):
            if not pending or not _errors(found):
                return
            variation = pending.popleft()
            for key in _errors(found):
                if not self._arises(key, variation.plan):
                    site = self._decisive(key, variation)
                    note = f"This happens only on one arm of `{_quoted(site)}` ({site})."
                    found[key] = demoted(found[key], note, site)
            # A flip can lead to conditions that the first run never met, such as that of an `elif`.
            met = self._outcome(self._assumptions, variation.plan).conditions
            uncovered = [site for site in met if site not in seen]
            seen.update(uncovered)
            pending.extendleft(reversed(list(variations(variation.plan, uncovered))))

    def _try_without_presumptions(
        self, found: dict[Key, Finding], run: Run, plan: Plan, clauses: dict[Site, str]
    ) -> None:
        for variation in islice(variations(plan, list(clauses), overturns=True), _affordable(run)):
            for key in _errors(found):
                if not self._arises(key, variation.plan):
                    site = self._decisive(key, variation)
                    note = f"This happens only if {clauses[site].format(_quoted(site))} ({site})."
                    found[key] = demoted(found[key], note, site)

    def _allow_for_guards(
        self, found: dict[Key, Finding], run: Run, plan: Plan, dependence: Dependence
    ) -> None:
        """What fails only for lack of hardware may never be reached, if a guard before it asks for that."""
        guard = next(iter(run.machine.hardware_guards), None) or self._question_that_stops(
            run, plan, dependence
        )
        if guard is None:
            return
        with_any_hardware = self._outcome(self._assumptions._replace(hardware=None), plan)
        for key in _errors(found):
            if key in with_any_hardware.found or self._gives_up(with_any_hardware):
                continue
            is_stoppable = guard in run.machine.hardware_guards
            if is_stoppable and key in self._outcome(self._assumptions, plan._replace(stops_at=guard)).errors:
                continue
            note = (
                f"`{_quoted(guard)}` ({guard}) may stop the program first on a machine without this hardware."
            )
            found[key] = demoted(found[key], note, guard)

    def _question_that_stops(self, run: Run, plan: Plan, dependence: Dependence) -> Site | None:
        """A condition about the machine whose other arm raises or exits, though not in plain sight."""
        others = {site: plan.flipping(site) for site in dependence.conditions}
        others |= {site: plan.overturning(site) for site in dependence.presumptions}
        questions = [site for site in others if site in run.machine.machine_questions]
        for site in questions[: _affordable(run)]:
            other = run_once(
                self._entry, self._assumptions, others[site]._replace(last_failure=self._last_failure)
            )
            self._on_replay(other)
            if other.machine.aborted_by is not None and not self._errors_in(other.trace):
                return site
        return None

    def _outcome(self, assumptions: Assumptions, plan: Plan) -> _Outcome:
        if (assumptions, plan) not in self._outcomes:
            short = self._replay(assumptions, plan._replace(last_failure=self._last_failure))
            outcome = short or self._replay(assumptions, plan)
            assert outcome is not None
            self._outcomes[assumptions, plan] = outcome
        return self._outcomes[assumptions, plan]

    def _replay(self, assumptions: Assumptions, plan: Plan) -> _Outcome | None:
        """None if the plan cut the run short before it had met all the errors."""
        run, _ = run_to_the_end(self._entry, assumptions, plan)
        self._on_replay(run)
        found, wanted = findings_of(run, self._rules), set(_errors(self._found))
        errors = set(_errors(found))
        # On another machine any error will do.
        is_enough = bool(errors) if assumptions.has_only_those else wanted <= errors
        if run.runtime.state(Failures).has_ended_the_run and not is_enough:
            return None
        conditions = dependence_of(run, wanted, self._errors_in).conditions
        met = set(run.machine.relied_on)
        return _Outcome(set(found), errors, _stop_of(run), conditions, met)

    def _arises(self, key: Key, plan: Plan) -> bool:
        outcome = self._outcome(self._assumptions, plan)
        return key in outcome.errors or self._gives_up(outcome)

    def _gives_up(self, outcome: _Outcome) -> bool:
        """A replay that stops only where the first run did has got past that run's errors."""
        return outcome.stops_at is not None and outcome.stops_at != self._later_stop

    def _decisive(self, key: Key, variation: Variation) -> Site:
        """Which of the variation's sites to name as what avoids the error. Each try costs a replay."""
        sites = variation.flipped
        if not variation.overturns:  # An overturned statement is never run, so it is not met either.
            met = self._outcome(self._assumptions, variation.plan).met
            sites = [site for site in sites if site in met] or sites
        suspects = [site for site in self._named if site in sites] + _nearest(self._found[key], sites)
        for site in suspects if len(sites) > 2 else ():
            if not self._arises(key, variation._replace(flipped=[site]).plan):
                sites = [site]
                self._named[site] = None
                break
        while len(sites) > 1:
            half = sites[: len(sites) // 2]
            sites = sites[len(half) :] if self._arises(key, variation._replace(flipped=half).plan) else half
        return sites[0]

    def _try_other_machines(self, found: dict[Key, Finding], plan: Plan) -> None:
        for gpus in _OTHER_MACHINES:
            outcome = self._outcome(self._assumptions._replace(gpus=gpus, has_only_those=True), plan)
            if not self._gives_up(outcome) and not outcome.errors:
                machine = {0: "no GPU", 1: "one GPU"}.get(gpus, f"{gpus} GPUs")
                note = f"It does not happen on a machine with {machine}."
                if self._entry.job.hardware is None:
                    note += " Declare yours with `--devices`."
                found.update({key: demoted(found[key], note) for key in _errors(found)})
                return
