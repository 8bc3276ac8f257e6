"""Generators. Each runs on a greenlet, so it can pause anywhere with its `with` blocks still open."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from greenlet import getcurrent, greenlet

from placelint.interpreter.state import limits
from placelint.interpreter.state.frames import Frame, Handler
from placelint.interpreter.state.journal import Journal
from placelint.interpreter.values import MORE, GeneratorClosed, Model, OutOfBudget, Unknown, Value, more


class Coroutine:
    """A generator's paused body. It holds no reference to the Generator, which can so be dropped."""

    def __init__(self, frame: Frame, body: Callable[[], object], calls: list[int]) -> None:
        self._calls, self._guesses_before = calls, frame.machine.guesses
        self.frame = frame
        self.finished = False
        self.yields = 0
        self._body = body
        self._greenlet: greenlet | None = None
        self._journals: list[Journal] = []
        frame.generator = self

    @property
    def started(self) -> bool:
        return self._greenlet is not None

    def resume(self, sent: Value, error: Exception | None) -> Value:
        frame, machine = self.frame, self.frame.machine
        is_one_too_many = not self.started and len(machine.generators) >= limits.PAUSED_GENERATORS
        if frame.caller is not None or machine.depth >= limits.CALL_DEPTH or is_one_too_many:
            self.finished = True
            machine.hit_limit("too many generators are running at once")
            return more()
        machine.spend(2)
        if self._greenlet is None:
            self._greenlet = greenlet(self._run)
            machine.generators.add(self)
        self._greenlet.parent = getcurrent()
        frame.caller, frame.caller_stack, machine.frame = machine.frame, None, frame
        outer_journals = len(machine.journals)
        machine.journals += self._journals
        machine.depth += 1
        self._calls.append(self._guesses_before)
        try:
            return self._greenlet.switch(sent, error)
        finally:
            self._calls.pop()
            machine.depth -= 1
            self._journals = machine.journals[outer_journals:]
            del machine.journals[outer_journals:]
            machine.frame, frame.caller = frame.caller, None

    def pause(self, value: Value) -> Value:
        """The `yield` expression."""
        self.yields += 1
        parent = getcurrent().parent
        assert parent is not None
        sent, error = parent.switch(value)
        if error is not None:
            self.frame.machine.throw(error)
        return sent

    def abandon(self) -> None:
        """Frees the greenlet at the end of a run; the garbage collector cannot."""
        if self._greenlet:
            self._greenlet.parent = getcurrent()
            self.frame.caller = self.frame
            self._greenlet.throw()

    def _run(self, _sent: Value, _error: Exception | None) -> None:
        try:
            self._body()
        finally:
            self.finished = True
            self.frame.machine.generators.discard(self)


class Generator(Model):
    def __init__(self, frame: Frame, body: Callable[[], object], calls: list[int] | None = None) -> None:
        """`calls` is its function's entry in `machine.activations`."""
        self.__coroutine = Coroutine(frame, body, [] if calls is None else calls)
        self.__open = False

    def __iter__(self) -> Generator:
        return self

    def __next__(self) -> Value:
        return self.__advance(None, None)

    def send(self, value: Value) -> Value:
        return self.__advance(value, None)

    def throw(self, error: Value, *_: Value) -> Value:
        return self.__advance(None, error() if isinstance(error, type) else error)

    def close(self) -> None:
        if self.__coroutine.started and not self.__coroutine.finished:
            with suppress(GeneratorClosed):
                self.__coroutine.resume(None, GeneratorClosed())
        self.__coroutine.finished = True

    def _is_open_(self) -> bool:
        """Whether it has yielded MORE, and so may have items beyond its apparent end."""
        return self.__open

    def _relay_(self, pause: Callable[[Value], Value]) -> Value:
        """`yield from` this generator, in one that `pause` suspends."""
        sent, error = None, None
        while True:
            try:
                item = self.__advance(sent, error)
            except StopIteration as stop:
                return stop.value
            try:
                sent, error = pause(item), None
            except Exception as raised:
                sent, error = None, raised

    def _handlers_(self) -> tuple[Handler, ...]:
        """The `except` clauses around the place where it is paused."""
        return self.__coroutine.frame.handlers

    def __del__(self) -> None:
        # As in CPython, dropping a paused generator closes the scopes that it holds open.
        with suppress(Exception, OutOfBudget):
            if self.__coroutine.frame.machine.running:
                self.close()

    def __advance(self, sent: Value, error: Exception | None) -> Value:
        coroutine = self.__coroutine
        if error is not None and (coroutine.finished or not coroutine.started):
            coroutine.frame.machine.throw(error)
        value = None if coroutine.finished else coroutine.resume(sent, error)
        if coroutine.finished and not isinstance(value, Unknown):
            raise StopIteration(coroutine.frame.result)
        self.__open |= value is MORE
        return value
