"""The state of one run along one path."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, Protocol

from placelint.interpreter.state import limits
from placelint.interpreter.state.frames import Frame, Handler
from placelint.interpreter.state.journal import Journal
from placelint.interpreter.state.plan import Decision, Plan
from placelint.interpreter.values import (
    MORE,
    NOTHING,
    Closing,
    Exit,
    Interrupt,
    OutOfBudget,
    Unknown,
    Value,
    active,
)
from placelint.source import Site, Source, Stack
from placelint.syntax.tree import Block

if TYPE_CHECKING:
    from placelint.interpreter.evaluate.modules import Importer

_THROWN = "thrown by the program"  # Not an identifier, so the user's code cannot collide with it.
_PROBED = (AttributeError, LookupError, ValueError)


class Library(Protocol):
    """Everything outside the project, as the models supply it."""

    def module(self, name: str, *, shadowed: bool) -> Value:
        """The top-level module, or None. `shadowed` says that the project has one of that name too."""

    def must_run_at_import(self, source: Source) -> bool:
        """Whether a module's top level seems to change a library's state."""

    def call_unknown(
        self, callee: Unknown, arguments: Sequence[Value], keywords: Mapping[str, Value]
    ) -> Value:
        """The result, and the effects, of a call that the analysis cannot follow."""

    def unknown_scope(self, manager: Unknown) -> AbstractContextManager[object]:
        """Surrounds code that runs under an unknown context manager or decorator."""

    def outside_all_scopes(self) -> AbstractContextManager[object]:
        """Surrounds an import that was put off, which really ran before any scope opened."""


class Gap(NamedTuple):
    """Something that the analysis left out."""

    site: Site
    reason: str


class Machine:
    importer: Importer
    execute: Callable[[Block, Frame], object]
    call_method: Callable[[Any, Sequence[Value], Mapping[str, Value]], Value]
    builtins: Mapping[str, Value]
    frame: Frame
    last_site: Site  # Where the budget ran out, or the latest exception was first raised.

    def __init__(self, library: Library, plan: Plan, budget: int) -> None:
        self.library = library
        self.plan = plan
        self.steps_left = budget
        self.steps_spent_importing = 0
        self.depth = 0
        self.running = True
        self.aborted_by: Exception | None = None
        self.decisions: list[Decision] = []
        self.relied_on: list[Site] = []  # Each decision, again whenever a later condition follows from it.
        self._decided_at: dict[int, Site] = {}
        self.assumed: list[Unknown] = []  # Every condition that was decided or forced, in order.
        self.guesses = 0  # Decisions, and loops of unknown length.
        self.activations: dict[Site, list[int]] = {}  # For each call in progress, `guesses` at its start.
        self.unseen_calls = 0
        self.probes = 0  # Imports and calls whose success depends on the machine.
        self.journals: list[Journal] = []
        self.limits_hit: list[Gap] = []
        self.faults: list[Gap] = []  # Calls that a model could not make sense of.
        self.unknown_calls: Counter[str] = Counter()
        self.functions: dict[Site, Value] = {}  # The latest function made by each `def` or `lambda`.
        self.classes: dict[Site, Value] = {}
        self.called: set[Site] = set()
        self.generators: set[Any] = set()
        self.thread_locals: list[tuple[Value, Callable[[], object]]] = []  # Each with its initializer.
        self.processes_started = 0
        self.handling: list[Exception] = []
        self.has_open_containers = False
        self.closed_prefixes: dict[int, tuple[Value, int]] = {}  # How much of a long list holds no MORE.
        self.lost_iterators: dict[int, Value] = {}  # A loop of unknown length advanced them.
        self.supplies_empty_inputs = False  # A flag that defaults to "" is unknown.
        self.has_empty_inputs = False  # A flag defaults to None or "", so the user must be supplying it.
        # Models advance these, and loops read them to tell building a graph from running one.
        self.growth = 0
        self.milestones = 0
        self.executions = 0
        self._raised_at: dict[int, Site] = {}
        self._identities: dict[int, tuple[int, Value]] = {}

    def stack(self) -> Stack:
        return self.frame.stack()

    def site(self) -> Site:
        return self.frame.site(self.frame.node)

    def spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            self.last_site = self.site()
            raise OutOfBudget

    def hit_limit(self, reason: str) -> Unknown:
        gap = Gap(self.site(), reason)
        self.steps_left -= limits.STEPS_FOR_HITTING_A_LIMIT
        if gap not in self.limits_hit[-100:]:
            self.limits_hit.append(gap)
        return Unknown(reason)

    def identity(self, value: Value) -> int:
        """What `id` gives: unlike an address, it is the same on every run."""
        return self._identities.setdefault(id(value), (len(self._identities) + 1, value))[0]

    def too_large(self, size: int) -> bool:
        self.spend(min(size, limits.VALUE_SIZE) // 40)
        if size > limits.VALUE_SIZE:
            self.vast_value()
        return size > limits.VALUE_SIZE

    def vast_value(self) -> Unknown:
        return self.hit_limit("a value is too large to work out")

    # Undecided conditions

    def decide(self, condition: Unknown, preferred: bool = True) -> bool:
        if condition.negates is not None:
            return not self.decide(condition.negates, not preferred)
        known = known_truth(condition)
        subject = condition if condition.implies is None else condition.implies[0]
        if known is not None:
            if id(subject) in self._decided_at:
                self.relied_on.append(self._decided_at[id(subject)])
            return known
        site = self._decided_at[id(subject)] = self.site()
        self.relied_on.append(site)
        outcome = self.plan.choose(site, preferred)
        self.decisions.append(Decision(site, outcome, condition.cause))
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

    # Loops of unknown length

    @contextmanager
    def repeating(self) -> Iterator[None]:
        """Runs its body as one of an unknown number of passes: what it changes is unknown afterwards."""
        journal = Journal()
        self.guesses += 1
        self.journals.append(journal)
        try:
            yield
        finally:
            if journal in self.journals:
                self.journals.remove(journal)
        journal.forget()

    def store(self, mapping: dict[Value, Value], key: Hashable, value: Value) -> None:
        for journal in self.journals:
            journal.storing(mapping, key)
        mapping[key] = value

    def created(self, container: Value) -> Value:
        for journal in self.journals:
            journal.created(container)
        return container

    def resizing(self, container: Value, *, by_appending: bool = False) -> None:
        if not by_appending:
            self.closed_prefixes.pop(id(container), None)
        for journal in self.journals:
            journal.resizing(container)

    def advancing(self, key: Hashable, forget: Callable[[], None]) -> None:
        for journal in self.journals:
            journal.advancing(key, forget)

    # Exceptions

    def throw(self, error: Exception) -> NoReturn:
        """Raises an exception in the user's program."""
        object.__getattribute__(error, "__dict__")[_THROWN] = True
        self.last_site = self._raised_at.setdefault(self.identity(error), self.site())
        raise error

    def fail(self, error: Exception) -> Value:
        """Raises an error that may only reflect a gap in the analysis, if a handler asks for it by name."""
        if was_thrown(error):
            raise error
        if isinstance(error, RecursionError | MemoryError):
            self.spend(0)  # Recursion through built-in methods meets no other check.
            return self.hit_limit("a value is nested too deeply")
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
        return any(handler.recovers and catches(handler.classes, error) for handler in self._handlers())

    @contextmanager
    def expecting(self, *classes: type, recovers: bool = True) -> Iterator[None]:
        frame, before = self.frame, self.frame.handlers
        frame.handlers = (*before, Handler(classes, recovers))
        try:
            yield
        finally:
            frame.handlers = before

    def _handlers(self) -> Iterator[Handler]:
        frame: Frame | None = self.frame
        while frame is not None:
            yield from reversed(frame.handlers)
            frame = frame.caller


def current() -> Machine:
    return active.machine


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
            return False
    return condition.truth


def was_thrown(error: BaseException) -> bool:
    """Tells the program's exceptions from those of the linter's own code."""
    return _THROWN in object.__getattribute__(error, "__dict__")


def catches(classes: tuple[type, ...], error: Exception) -> bool:
    if isinstance(error, Exit | Closing | Interrupt):
        classes = tuple(cls for cls in classes if cls is not Exception)
    return any(cls in type(error).__mro__ for cls in classes)
