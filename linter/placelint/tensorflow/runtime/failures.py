"""The points in a run at which TensorFlow would raise. Only the analysis goes on past them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from placelint.interpreter.modelling import ProcessEnd, current
from placelint.tensorflow.runtime.state import runtime
from placelint.trace import Trace


class Moment(NamedTuple):
    """How far a run had got when something failed."""

    decisions: int
    presumptions: int
    processes: int
    records: dict[str, int]  # The length of each of the trace's lists.

    def cut(self, trace: Trace) -> Trace:
        """The trace as it was then."""
        return replace(trace, **{name: getattr(trace, name)[:size] for name, size in self.records.items()})


@dataclass
class Failures:
    """The failures of one run, in order."""

    moments: list[Moment] = field(default_factory=list)
    has_ended_the_run: bool = False


def note_failure() -> None:
    """The trace has just been given a failure that the program does not catch."""
    machine, state = current(), runtime()
    machine.failures += 1
    # Whether a handler hides anything shows only in what the program does afterwards.
    if machine.attempts.has_caught:
        return
    failures = state.state(Failures)
    records = {name: len(value) for name, value in vars(state.trace).items() if isinstance(value, list)}
    counts = len(machine.decisions), len(machine.presumptions), len(machine.children)
    failures.moments.append(Moment(*counts, records))
    if len(failures.moments) == machine.plan.last_failure and machine.running:
        failures.has_ended_the_run = True
        raise ProcessEnd
