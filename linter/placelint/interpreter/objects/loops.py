"""How far loops are followed.

A known loop is unrolled for as long as it adds to the graph. The rest of it, like any loop over unknown
data, is run once, and what that pass changes is unknown afterwards.
"""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum
from typing import NamedTuple

from placelint.interpreter.objects.iteration import iterate
from placelint.interpreter.state import limits
from placelint.interpreter.state.machine import Machine
from placelint.interpreter.values import MORE, Model, Staged, Unknown, Value, is_open, sources_of


class Jump(Enum):
    BREAK = 1
    CONTINUE = 2
    RETURN = 3


class Ending(NamedTuple):
    jump: Jump | None = None
    complete: bool = True  # Every pass was followed.


class Endless(Model):
    """An iterator that never runs out."""


class Progress:
    """Tells when further passes have stopped teaching the analysis anything."""

    def __init__(self, machine: Machine, *, is_counted: bool, has_items: bool = False) -> None:
        """With `has_items`, passes differ by more than a number, so each may build another model."""
        self._machine = machine
        self._has_items = has_items
        self._is_counted = is_counted
        self._first_growth = machine.growth
        self._passes = 0
        self._restart()

    def _restart(self) -> None:
        machine = self._machine
        self._steps_left, self._idle_passes = machine.steps_left, 0
        self._unseen_calls = machine.unseen_calls
        self._growth, self._executions = machine.growth, machine.executions
        self._milestones = self._count_milestones()

    def _count_milestones(self) -> int:
        return self._machine.milestones - (0 if self._has_items else self._machine.repeated_milestones)

    def has_stalled(self) -> bool:
        machine = self._machine
        self._passes += 1
        is_running = machine.executions != self._executions
        is_blind = machine.unseen_calls != self._unseen_calls
        # A loop that runs ops between calls of unseen code is training or acting, whatever its count.
        has_an_end = self._is_counted and not (is_running and is_blind)
        most_growth = limits.LOOP_GROWTH if has_an_end else limits.ENDLESS_LOOP_GROWTH
        if machine.growth - self._first_growth > most_growth and self._passes > limits.FEWEST_PASSES:
            machine.hit_limit("a loop keeps adding to the graph, and was cut short")
            return True
        if self._count_milestones() != self._milestones or (
            machine.growth != self._growth and not is_running
        ):
            self._restart()
            return False
        self._idle_passes += 1
        allowed = limits.IDLE_STEPS_ON_UNKNOWNS if is_blind else limits.IDLE_STEPS
        allowed = limits.IDLE_STEPS_WHILE_RUNNING if is_running else allowed
        spent = self._steps_left - machine.steps_left
        in_reserve = machine.steps_left + machine.renewals_left * limits.PROGRAM_STEPS
        if self._idle_passes == 1 or spent <= min(allowed, in_reserve // 4):
            return False
        # A loop that trains, reads or waits is always cut short, and what it computes was never known.
        if not is_running and not is_blind and machine.frame.generator is None:
            machine.hit_limit("a loop was cut short, so what it changes is unknown")
        return True


def run_loop(machine: Machine, iterable: Value, one_pass: Callable[[Value], Jump | None]) -> Ending:
    if isinstance(iterable, Unknown) or is_open(iterable):
        machine.importer.ask_what_was_registered(iterable)
        # The items in sight stand for the others, so MORE needs no pass of its own.
        items = [item for item in iterate(iterable) if item is not MORE] or [Unknown("an item")]
        with machine.repeating():
            return Ending(_run_known(machine, items, one_pass).jump, complete=False)
    return _run_known(machine, iterable, one_pass)


def _run_known(machine: Machine, iterable: Value, one_pass: Callable[[Value], Jump | None]) -> Ending:
    is_endless = isinstance(iterable, Endless) or (
        type(iterable) is range and bool(iterable[limits.LONGEST_COUNTED_LOOP :])
    )
    progress = Progress(machine, is_counted=not is_endless, has_items=type(iterable) is not range)
    complete = True
    for passes, item in enumerate(iterate(iterable)):
        if item is MORE or (passes and progress.has_stalled()):
            complete = False
            with machine.repeating():
                jump = one_pass(Unknown("a later item", sources_of([item])))
            if item is not MORE:
                return Ending(jump if jump is Jump.RETURN else None, complete)
        else:
            jump = one_pass(item)
        if jump is Jump.BREAK or jump is Jump.RETURN:
            return Ending(jump, complete)
    return Ending(None, complete)


def run_while(
    machine: Machine,
    condition: Callable[[], bool | Staged | None],
    one_pass: Callable[[], Jump | None],
    *,
    is_counted: bool,
) -> Ending:
    """`condition` returns None, or a Staged value, if it is undecided."""
    progress = Progress(machine, is_counted=is_counted)
    # A pass that met an undecided condition may be the one that ends the loop, unless a counter does that.
    most_decisions = len(machine.decisions) + limits.DECISIONS_IN_A_COUNTED_LOOP * is_counted
    while (verdict := condition()) is not False:
        if verdict is not True or len(machine.decisions) > most_decisions or progress.has_stalled():
            with machine.repeating():
                jump = one_pass()
            return Ending(None if jump is Jump.CONTINUE else jump, complete=False)
        jump = one_pass()
        if jump is Jump.BREAK or jump is Jump.RETURN:
            return Ending(jump)
    return Ending()
