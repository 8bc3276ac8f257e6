"""What to analyse, and what comes of it. A report is plain data."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple, Protocol

from placelint.messages.blind_spots import Followed, Suspect
from placelint.messages.findings import FailureKey, Finding, Omission
from placelint.releases import NEWEST

if TYPE_CHECKING:
    from collections.abc import Sequence

    from placelint.graph.hardware import Hardware
    from placelint.interpreter.evaluate.modules import Found
    from placelint.syntax.unit import Unit


class ProjectView(Protocol):
    """The files that one job can see."""

    def find(self, name: str) -> Found | None:
        """The project's module of that dotted name."""

    def read(self, path: str) -> Unit | None:
        """The file at an absolute path, if it is the project's and may be read."""

    def starting_folders(self) -> Sequence[str]:
        """Where the program may be started."""

    def is_mentioned(self, name: str) -> bool:
        """Whether a file other than the job's own has the identifier in it."""


class EntryCall(NamedTuple):
    """A function that the user names as an entry, with literal arguments."""

    function: str  # "train" or "Trainer.run".
    arguments: tuple[object, ...] = ()
    keywords: tuple[tuple[str, object], ...] = ()


def declares_a_run(hardware: Hardware | str | None, arguments: tuple[str, ...]) -> bool:
    """Whether the user has said how a program is run."""
    return hardware is not None or bool(arguments)


class AnalysisJob(NamedTuple):
    """One file, under one set of assumptions."""

    module: str  # The name that the project imports it by.
    found: Found
    version: str  # One of the modelled versions of TensorFlow.
    hardware: Hardware | None = None
    arguments: tuple[str, ...] = ()
    as_program: bool = True  # Judge `python FILE ARGS`.
    as_library: bool = True  # Also call the file's functions and methods that the program does not reach.
    calls: tuple[EntryCall, ...] = ()
    is_surveyed: bool = False  # Nobody named the program or said how it runs, so its imports may wait.
    as_tests: bool = False  # Also run each of its tests.
    stated_version: str = NEWEST  # The one that the project uses, in the form of `placelint.releases`.
    proved: frozenset[FailureKey] = (
        frozenset()
    )  # An earlier job's errors, which are shown in this one's place.

    @property
    def is_declared(self) -> bool:
        return declares_a_run(self.hardware, self.arguments)


class ScopeSite(NamedTuple):
    """A call of `tf.device` or `colocate_with` in the source."""

    path: str
    line: int
    column: int


class Report(NamedTuple):
    findings: tuple[Finding, ...] = ()
    scopes: tuple[ScopeSite, ...] = ()  # Those in the job's file, and those reached in other files.
    reached: tuple[ScopeSite, ...] = ()
    resolved: tuple[ScopeSite, ...] = ()
    incomplete: tuple[Omission, ...] = ()  # Unparsable files, and limits hit.
    skipped: tuple[Omission, ...] = ()  # Why a scope is unreached or unresolved; calls not modelled.
    unknown_calls: tuple[tuple[str, int], ...] = ()
    needs: str = ""  # The least hardware that has every device asked for, such as "cpu=1,gpu=2".
    needs_are_certain: bool = False  # The program was seen to ask for just those devices, on any machine.
    followed: Followed | None = None
    suspects: tuple[Suspect, ...] = ()
    judged_as: tuple[str, ...] = ()  # The modelled versions that judged it. The rest is from the first.
