"""The running of a thread, on a greenlet so that it can pause with its scopes open."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from greenlet import getcurrent, greenlet

from placelint.interpreter.modelling import Value, current, was_thrown

_MOST_WAITS = 16  # After that many, a wait returns at once.


@contextmanager
def on_a_new_thread() -> Iterator[None]:
    """Scopes, and the attributes of a `threading.local`, belong to the thread that set them."""
    machine = current()
    machine.spend(len(machine.thread_locals))
    saved: list[Value] = [(vars(local), dict(vars(local)), start) for local, start in machine.thread_locals]
    try:
        with machine.library.outside_all_scopes():
            for attributes, _, start in saved:
                attributes.clear()
                start()
            yield
    finally:
        for attributes, before, _ in saved:
            attributes.clear()
            attributes.update(before)


class Activity(greenlet):
    """One thread's work."""

    def __init__(self, work: Callable[[], Value]) -> None:
        super().__init__()
        self._work = work
        self._is_paused, self._waits = True, 0
        self.is_asleep = False
        self.number = current().identity(self)

    def run(self) -> None:
        try:
            self._work()
        except Exception as error:
            if not was_thrown(error):
                raise

    def resume(self) -> None:
        """Runs it until it ends or waits."""
        if not self._is_paused:
            return
        machine = current()
        self._is_paused, self.parent = False, getcurrent()
        position = machine.frame, machine.depth, machine.journals
        machine.journals = list(machine.journals)
        machine.generators.add(self)
        try:
            with on_a_new_thread():
                self.switch()
        finally:
            machine.frame, machine.depth, machine.journals = position
            if self.dead:
                machine.generators.discard(self)

    def pause(self) -> None:
        """Goes back to whoever resumed it."""
        machine = current()
        self._waits += 1
        if self._waits > _MOST_WAITS or self.parent is None:
            return
        frame, depth = machine.frame, machine.depth
        self._is_paused = True
        with on_a_new_thread():  # Sets its own scopes aside, and puts them back afterwards.
            self.parent.switch()
        machine.frame, machine.depth = frame, depth

    def finish(self) -> None:
        """The program waits for it, so something out of sight lets it go."""
        while self._is_paused:
            self.resume()

    def abandon(self) -> None:
        """Frees the greenlet at the end of a run; the garbage collector cannot."""
        if self and self._is_paused:
            self.parent = getcurrent()
            self.throw()


def finish_threads() -> None:
    """A thread that still waits at the end of a program is let go by something out of sight."""
    for activity in _unfinished():
        activity.finish()


def _unfinished() -> list[Activity]:
    found = [each for each in current().generators if isinstance(each, Activity)]
    return sorted(found, key=lambda each: each.number)


def sleep() -> None:
    """`time.sleep`. A thread lets the others go on, and the main one lets those that sleep."""
    activity = running_activity()
    if activity is None:
        for sleeper in _sleepers():
            sleeper.resume()
    else:
        activity.is_asleep = True
        activity.pause()
        activity.is_asleep = False


def wake_sleepers(until: Callable[[], bool] = lambda: False) -> None:
    """It ends, since a thread pauses only so many times."""
    while not until() and (sleepers := _sleepers()):
        for sleeper in sleepers:
            sleeper.resume()


def _sleepers() -> list[Activity]:
    return [each for each in _unfinished() if each.is_asleep]


def running_activity() -> Activity | None:
    found = getcurrent()
    return found if isinstance(found, Activity) else None
