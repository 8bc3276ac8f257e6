"""What the errors of a run can depend on, so that nothing else is replayed."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Set
from itertools import islice
from typing import NamedTuple, TypeVar

from placelint.analysis.runs import Run
from placelint.interpreter.state.machine import Machine
from placelint.source import Site
from placelint.tensorflow.runtime.failures import Failures, Moment
from placelint.tensorflow.runtime.visible_devices import DeviceConfiguration
from placelint.trace import Trace

_Error = TypeVar("_Error")


class Dependence(NamedTuple):
    """What was left open before the program failed. Nothing later can save it."""

    conditions: list[Site]
    presumptions: dict[Site, str]  # Each with the clause that says what was presumed.
    failures: int | None  # How many failures it takes for every error to arise; None is the whole run.
    is_on_machine: bool  # Another machine might avoid them all.


def dependence_of(run: Run, errors: Set[_Error], errors_in: Callable[[Trace], Set[_Error]]) -> Dependence:
    machine, failures = run.machine, run.runtime.state(Failures)
    last, moment, first_trace = None, None, run.trace
    for count, candidate in _some(failures.moments):
        is_whole = failures.has_ended_the_run and count == len(failures.moments)
        trace = candidate.cut(run.trace)
        found = errors if is_whole else errors_in(trace)
        if count == 1 and found:
            first_trace = trace
        if errors <= found:
            last, moment = count, candidate
            break
    conditions = _conditions(machine, moment and moment.decisions)
    presumptions = _presumptions(machine, moment and moment.presumptions)
    # On another path, a handler that ended the program on this one may carry on with its work.
    earlier = machine.attempts.with_handler
    guards = machine.hardware_guards.keys() - _presumptions(machine, None)  # Such a handler's own probes.
    while earlier is not None:
        conditions += _conditions(earlier, None)
        presumptions |= {
            site: clause for site, clause in _presumptions(earlier, None).items() if site not in guards
        }
        earlier = earlier.attempts.with_handler
    is_on_machine = _may_avoid_on_other_machine(first_trace, run.runtime.state(DeviceConfiguration))
    return Dependence(list(dict.fromkeys(conditions)), presumptions, last, is_on_machine)


def before_the_fork(run: Run) -> Trace | None:
    """In a run that follows a child process, the part that failed while it was still the parent's."""
    process = run.machine.plan.process
    moments = run.runtime.state(Failures).moments if process else ()
    earlier = [moment for moment in moments if moment.processes <= process[-1]]
    return earlier[-1].cut(run.trace) if earlier else None


def _trusts_idle(machine: Machine) -> bool:
    """An arm that overwrites a file changes nothing, unless the program reads its settings from one."""
    return not (machine.idle_arms_write_files and machine.files.opened)


def _conditions(machine: Machine, count: int | None) -> list[Site]:
    trusts_idle = _trusts_idle(machine)
    return [
        decision.site
        for decision in machine.decisions[:count]
        if not (trusts_idle and decision.is_idle)
        or decision.condition.is_recalled
        or decision.condition.implies is not None
    ]


def _presumptions(machine: Machine, count: int | None) -> dict[Site, str]:
    return {
        site: clause
        for site, clause in islice(machine.presumptions.items(), count)
        if site in machine.weighty_presumptions or not _trusts_idle(machine)
    }


def _some(moments: list[Moment]) -> Iterator[tuple[int, Moment]]:
    """The first, second, fourth and so on, and the last. Judging the trace at each would be quadratic."""
    count = 1
    while count < len(moments):
        yield count, moments[count - 1]
        count *= 2
    if moments:
        yield len(moments), moments[-1]


def _may_avoid_on_other_machine(trace: Trace, configuration: DeviceConfiguration) -> bool:
    """Whether the number of GPUs can matter to a failing trace, which had every device that it asked for."""
    if configuration != DeviceConfiguration() or trace.compiled_calls or trace.compilations:
        return True
    local = [execution for execution in trace.executions if execution.is_local]
    if not local:
        return False
    # What strict placement refuses, it also refuses with fewer devices to choose from.
    first = local[0]
    fails_strictly = first.kind == "session" and first.soft is False and bool(first.placement.conflicts)
    return first.is_expected or not fails_strictly
