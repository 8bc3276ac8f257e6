"""Whether the program carried on with its work after it caught one of a library's failures.

That shows only at the end of a run. If it did not, the run is repeated with the handler out of the way.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from placelint.interpreter.state.plan import Attempt
from placelint.interpreter.values import Exit
from placelint.source import Site

if TYPE_CHECKING:
    from placelint.interpreter.state.machine import Machine

_STEPS_TO_WIND_UP = 12  # Enough to return from a few calls, print and exit.


class Catch(NamedTuple):
    attempt: Attempt
    only_reports: bool  # The handler does nothing but log.
    names_the_failure: bool  # It is no catch-all.
    errors: tuple[Exception, ...]  # The failure, and then what the handler itself raised, if anything.
    work: int  # At the failure. The next two are from the handler's end.
    unseen_calls: int
    steps_left: int


class Attempts:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._entries: Counter[Site] = Counter()
        self._catches: list[Catch] = []
        self.with_handler: Machine | None = None  # The run that showed a handler to end the program.

    def begin(self, site: Site) -> Attempt:
        self._entries[site] += 1
        return Attempt(site, self._entries[site])

    @contextmanager
    def handling(
        self,
        attempt: Attempt,
        error: Exception,
        *,
        only_reports: bool = False,
        names_the_failure: bool = False,
    ) -> Iterator[None]:
        """Surrounds the code that handles the error."""
        machine = self._machine
        is_awaited, work, errors = error is machine.awaited, machine.work, [error]
        try:
            yield
        except Exception as leaving:
            errors.append(leaving)
            raise
        finally:
            if is_awaited:
                counts = work, machine.unseen_calls, machine.steps_left
                self._catches.append(Catch(attempt, only_reports, names_the_failure, tuple(errors), *counts))

    @property
    def has_caught(self) -> bool:
        return bool(self._catches)

    @contextmanager
    def reporting(self) -> Iterator[None]:
        """Surrounds a statement that only logs. However long its logger takes, that is not carrying on."""
        machine, caught = self._machine, len(self._catches)
        unseen_calls, steps_left = machine.unseen_calls, machine.steps_left
        before = self._catches[:caught]
        yield
        self._catches[:caught] = [
            each._replace(
                unseen_calls=each.unseen_calls + machine.unseen_calls - unseen_calls,
                steps_left=each.steps_left + machine.steps_left - steps_left,
            )
            for each in before
        ]

    def last_catch(self, *, is_whole_program: bool) -> Catch | None:
        """The catch after which the finished run did no more work, if there is one."""
        return next((each for each in reversed(self._catches) if self._ends(each, is_whole_program)), None)

    def _ends(self, catch: Catch, is_whole_program: bool) -> bool:
        machine = self._machine
        if machine.aborted_by is not None and any(machine.aborted_by is each for each in catch.errors):
            return True
        if catch.work != machine.work:
            return False
        if isinstance(catch.errors[-1], Exit):
            return True
        if catch.steps_left - machine.steps_left > _STEPS_TO_WIND_UP:
            return False
        if machine.aborted_by is not None:
            return True
        # A loop that tries several things has done its work even if the last one fails.
        is_only_try = self._entries[catch.attempt.site] == 1
        is_idle = catch.unseen_calls == machine.unseen_calls
        return is_whole_program and catch.only_reports and is_only_try and is_idle
