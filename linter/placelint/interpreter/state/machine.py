"""The state of one run along one path."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Protocol

from placelint.interpreter.state import limits
from placelint.interpreter.state.attempts import Attempts
from placelint.interpreter.state.budget import Gap
from placelint.interpreter.state.callbacks import Callback
from placelint.interpreter.state.children import Child
from placelint.interpreter.state.exceptions import Raising, catches, was_thrown
from placelint.interpreter.state.files import ProjectFiles
from placelint.interpreter.state.frames import Frame
from placelint.interpreter.state.journal import Journal, Journals
from placelint.interpreter.state.library import Library
from placelint.interpreter.state.path import known_truth
from placelint.interpreter.state.plan import Plan
from placelint.interpreter.state.snapshot import Snapshot
from placelint.interpreter.values import (
    Staged,
    Value,
    active,
)
from placelint.source import Site
from placelint.syntax.tree import Block

if TYPE_CHECKING:
    from placelint.interpreter.evaluate.modules import Importer
    from placelint.interpreter.objects.attributes import Guarded
    from placelint.interpreter.objects.functions import UserFunction

__all__ = ["Gap", "Library", "Machine", "catches", "current", "known_truth", "was_thrown"]


class Pausable(Protocol):
    """A generator's body or a thread, which may still be paused when the run ends."""

    def abandon(self) -> None: ...


class Machine(Raising, Journals):
    """A run's budget, path, exceptions and journals, with what it has defined and counted so far."""

    importer: Importer
    files: ProjectFiles
    execute: Callable[[Block, Frame], object]
    call_method: Callable[[Guarded, Sequence[Value], Mapping[str, Value]], Value]
    builtins: Mapping[str, Value]

    def __init__(self, library: Library, plan: Plan, budget: int) -> None:
        Raising.__init__(self, plan, budget)
        Journals.__init__(self)
        self._budget = budget
        self.library = library
        self.running = True
        self.attempts = Attempts(self)
        self.unseen_calls = 0
        self.probes = 0  # Imports and calls whose success depends on the machine.
        self.required_imports: set[str] = set()  # Unseen modules that were imported with no handler waiting.
        self.declined: list[Gap] = []  # Calls that their models do not cover.
        self.unknown_calls: Counter[str] = Counter()
        self.functions: dict[Site, UserFunction] = {}  # The latest that each `def` or `lambda` made.
        self.classes: dict[Site, Value] = {}
        self.called: set[Site] = set()
        self.generators: set[Pausable] = set()
        self.thread_locals: list[tuple[Value, Callable[[], object]]] = []  # Each with its initializer.
        self.children: list[Child] = []
        self.before_main: Snapshot | None = None  # Kept only by a run that follows a child.
        self.callbacks: dict[Site, Callback] = {}  # By the function's definition.
        self.has_unrun_cells = False  # A notebook stopped before its last cell.
        self.staged_depth = 0  # How many open conditions and loops are left to run time.
        self.commands = 1  # How many a user could have chosen among.
        self.renewals_left = self.steps_renewed = self._milestones_at_renewal = 0
        self.has_open_containers = False
        self.lost_iterators: dict[int, Value] = {}  # A loop of unknown length advanced them.
        self.supplies_empty_inputs = False  # A flag that defaults to "" is unknown.
        self.has_empty_inputs = False  # A flag defaults to None or "", so the user must be supplying it.
        # Models advance these, and loops read them to tell building a graph from running one.
        self.growth = 0
        self.milestones = 0
        self.repeated_milestones = 0  # Those that only made again what had been thrown away.
        self.executions = 0
        self.failures = 0  # Of a library's calls, which the analysis goes on past.
        self._identities: dict[int, tuple[int, Value]] = {}

    @contextmanager
    def staging(self, condition: object) -> Iterator[None]:
        """Surrounds what a condition or a loop's iterable controls, in case that is left to run time."""
        step = isinstance(condition, Staged) and condition._is_staged_()
        self.staged_depth += step
        try:
            yield
        finally:
            self.staged_depth -= step

    @property
    def work(self) -> int:
        """Rises whenever the program builds or runs an op."""
        return self.growth + self.executions

    @property
    def marks(self) -> tuple[int, int, int]:
        """Changes whenever the program does something that a finding may rest on."""
        return self.growth, self.milestones, self.failures

    @property
    def activity(self) -> tuple[int, ...]:
        """Changes whenever the program builds, runs or fails anything in a library."""
        return *self.marks, self.executions

    @property
    def steps_taken(self) -> int:
        return self._budget + self.steps_renewed - self.steps_left + self.steps_spent_importing

    def note_child(self, code: Hashable, work: Hashable | None = None, *, is_inner: bool = False) -> bool:
        """Whether this run goes into the child process that is being started."""
        self.children.append(Child(self.stack(), code, work, is_inner, self.steps_taken, self.activity))
        return len(self.children) - 1 in self.plan.process

    def renew(self) -> bool:
        """A large model takes long to build, and must be told from a loop that goes nowhere."""
        if not self.renewals_left or self.milestones == self._milestones_at_renewal:
            return False
        self.renewals_left, self._milestones_at_renewal = self.renewals_left - 1, self.milestones
        self.steps_left += limits.PROGRAM_STEPS
        self.steps_renewed += limits.PROGRAM_STEPS
        return True

    def choose_command(self, count: int) -> int:
        """One of `count` commands, none of which was named. The plan's number has a digit for each group."""
        chosen = self.plan.command // self.commands % count
        self.commands *= count
        return chosen

    def identity(self, value: Value) -> int:
        """What `id` gives: unlike an address, it is the same on every run."""
        return self._identities.setdefault(id(value), (len(self._identities) + 1, value))[0]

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


def current() -> Machine:
    return active.machine
