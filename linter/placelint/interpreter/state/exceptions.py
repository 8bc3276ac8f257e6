"""The exceptions that the program raises, and the handlers that wait for them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

from placelint.interpreter.state.budget import Gap
from placelint.interpreter.state.faults import fault_in_model
from placelint.interpreter.state.frames import Frame, Handler
from placelint.interpreter.state.path import DecisionPath
from placelint.interpreter.state.plan import Plan
from placelint.interpreter.values import (
    Exit,
    GeneratorClosed,
    Interrupt,
    Unknown,
    Value,
)
from placelint.source import Site

_THROWN = "thrown by the program"  # Not an identifier, so the user's code cannot collide with it.
_PROBED = (AttributeError, LookupError, ValueError)


class Raising(DecisionPath):
    """Keeps the program's exceptions apart from those that the analysis itself runs into."""

    def __init__(self, plan: Plan, steps: int) -> None:
        super().__init__(plan, steps)
        self.aborted_by: Exception | None = None
        self.awaited: Exception | None = None  # The latest that a model asked `recovers_from` about.
        self.raised_by_installed: Exception | None = None  # The latest that an installed package raised.
        self.handling: list[Exception] = []
        self.faults: list[Gap] = []  # Where a model raised an exception that it did not mean to.
        self._raised_at: dict[int, tuple[Site, Exception]] = {}  # Holding it keeps its id in use.

    def note_fault(self, fault: str) -> None:
        gap = Gap(self.site(), fault)
        if gap not in self.faults[-100:]:
            self.faults.append(gap)

    def throw(self, error: Exception) -> NoReturn:
        """Raises an exception in the user's program."""
        object.__getattribute__(error, "__dict__")[_THROWN] = True
        if self.installed_package and id(error) not in self._raised_at:
            self.raised_by_installed = error
        self.last_site = self._raised_at.setdefault(id(error), (self.site(), error))[0]
        raise error

    def fail(self, error: Exception) -> Value:
        """Raises an error that may only reflect a gap in the analysis, if a handler asks for it by name."""
        if was_thrown(error):
            raise error
        if isinstance(error, RecursionError | MemoryError):
            self.spend(0)  # Recursion through built-in methods meets no other check.
            return self.hit_limit("a value is nested too deeply")
        if fault := fault_in_model(error):
            self.note_fault(fault)
            return Unknown("what a faulty model would have given")
        for handler in self._handlers():
            named = tuple(cls for cls in handler.classes if cls not in (Exception, BaseException))
            if isinstance(error, named):
                self.throw(error)
        # A catch-all right around a lookup or a conversion is probably there for just this error.
        is_awaited = any(each.recovers and catches(each.classes, error) for each in self.frame.handlers)
        if is_awaited and isinstance(error, _PROBED) and self.decide(Unknown("whether this raises"), False):
            self.throw(error)
        return Unknown(f"{type(error).__name__} in the analysis")

    def recovers_from(self, error: Exception) -> bool:
        """Whether the program would catch the error and carry on."""
        for handler in self._handlers():
            if (handler.recovers or handler.ends_program) and catches(handler.classes, error):
                self.awaited = error
                return not handler.ends_program
        return False

    @contextmanager
    def expecting(self, *classes: type, recovers: bool = True) -> Iterator[None]:
        frame, before = self.frame, self.frame.handlers
        frame.handlers = (*before, Handler(classes, recovers))
        try:
            yield
        finally:
            frame.handlers = before

    def awaits_by_name(self, cls: type) -> bool:
        """Whether the handler that would get such an error names its class, and carries on."""
        for handler in self._handlers():
            if matching := [each for each in handler.classes if each in cls.__mro__]:
                is_named = any(each not in (Exception, BaseException) for each in matching)
                return is_named and handler.recovers and not handler.ends_program
        return False

    def has_handlers(self) -> bool:
        return next(self._handlers(), None) is not None

    def _handlers(self) -> Iterator[Handler]:
        frame: Frame | None = self.frame
        while frame is not None:
            yield from reversed(frame.handlers)
            frame = frame.caller


def was_thrown(error: BaseException) -> bool:
    """Tells the program's exceptions from those of the linter's own code."""
    return _THROWN in object.__getattribute__(error, "__dict__")


def catches(classes: tuple[type, ...], error: Exception) -> bool:
    if isinstance(error, Exit | GeneratorClosed | Interrupt):
        classes = tuple(cls for cls in classes if cls is not Exception)
    return any(cls in type(error).__mro__ for cls in classes)
