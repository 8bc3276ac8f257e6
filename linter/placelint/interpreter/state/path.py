"""The undecided conditions that a run has met, and the arm that it took at each."""

from __future__ import annotations

from placelint.interpreter.state.budget import Budget
from placelint.interpreter.state.plan import Decision, Plan
from placelint.interpreter.values import (
    MORE,
    NOTHING,
    ProcessEnd,
    Unknown,
    may_describe_machine,
)
from placelint.source import Site


class DecisionPath(Budget):
    """Takes one arm of each undecided condition, and keeps later conditions consistent with it."""

    def __init__(self, plan: Plan, steps: int) -> None:
        super().__init__(steps)
        self.plan = plan
        self.decisions: list[Decision] = []
        self.relied_on: list[Site] = []  # Each decision, again whenever a later condition follows from it.
        self._decided_at: dict[int, Site] = {}
        self.assumed: list[Unknown] = []  # Every condition that was decided or forced, in order.
        self.guesses = 0  # Decisions, and loops of unknown length.
        # For each call in progress, `guesses` at its start; by the function and the one that it wraps.
        self.activations: dict[tuple[Site, Site], list[int]] = {}
        self.presumptions: dict[Site, str] = {}  # Each with a clause that says what was presumed.
        self.hardware_guards: dict[Site, None] = {}  # Those passed that may have asked about the machine.
        self.other_endings: dict[Site, None] = {}  # Arms, not taken, that do some work and then exit.
        self.machine_questions: set[Site] = set()  # Decisions and presumptions that may be about it.
        self.idle_statement: Site | None = None  # The latest `if` whose arms change nothing.
        self.idle_arms_write_files = False
        self.weighty_presumptions: set[Site] = set()  # Those that were made outside any such `if`.

    def presume(self, site: Site, clause: str, *, is_about_machine: bool = False) -> bool:
        """Takes for granted what is usually so, such as that a loop runs, unless the plan overturns it.

        Unlike the other arm of a decision, the opposite is tried only to see whether an error survives it.
        """
        self.presumptions.setdefault(site, clause)
        if not self._is_idle(site):
            self.weighty_presumptions.add(site)
        if is_about_machine:
            self.machine_questions.add(site)
        return site not in self.plan.overturned

    def _is_idle(self, site: Site) -> bool:
        idle = self.idle_statement
        return idle is not None and idle.source is site.source and idle.start <= site.start < idle.end

    def pass_hardware_guard(self, site: Site) -> None:
        """The program would stop here if the machine lacked something, for all that the analysis can tell."""
        if site == self.plan.stops_at:
            raise ProcessEnd
        self.hardware_guards[site] = None

    def decide(self, condition: Unknown, preferred: bool = True, site: Site | None = None) -> bool:
        """The condition's truth on this path. The plan knows it by `site`, or else the current site."""
        if condition.negates is not None:
            return not self.decide(condition.negates, not preferred, site)
        known = known_truth(condition)
        subject = condition if condition.implies is None else condition.implies[0]
        if known is not None:
            if id(subject) in self._decided_at:
                self.relied_on.append(self._decided_at[id(subject)])
            return known
        site = self._decided_at[id(subject)] = site or self.frame.site(self.frame.node)
        self.relied_on.append(site)
        if may_describe_machine(condition):
            self.machine_questions.add(site)
        outcome = self.plan.choose(site, preferred)
        self.decisions.append(Decision(site, outcome, condition, self._is_idle(site)))
        self.guesses += 1
        self.assume(condition, outcome)
        return outcome

    def assume(self, condition: Unknown, outcome: bool) -> None:
        if condition.negates is not None:
            self.assume(condition.negates, not outcome)
            return
        self.assumed.append(condition)
        if condition is not MORE:
            condition.truth = outcome
            if outcome and condition.implies is not None:
                subject, constant = condition.implies
                subject.equals = constant

    def retract(self, assumed_before: int) -> None:
        """Leaves the conditions that were assumed since then undecided again."""
        for condition in self.assumed[assumed_before:]:
            if condition.truth and condition.implies is not None:
                condition.implies[0].equals = NOTHING
            condition.truth = None
        del self.assumed[assumed_before:]


def known_truth(condition: Unknown) -> bool | None:
    """What earlier decisions on this path say of the condition."""
    if condition.negates is not None:
        known = known_truth(condition.negates)
        return None if known is None else not known
    if condition.equals is not NOTHING:
        return bool(condition.equals)
    if condition.truth is None and condition.implies is not None:
        subject, constant = condition.implies
        if subject.equals is not NOTHING:
            return bool(subject.equals == constant)
        if subject.truth is not None and subject.truth != bool(constant):
            subject.is_recalled = True
            return False
    condition.is_recalled |= condition.truth is not None
    return condition.truth
