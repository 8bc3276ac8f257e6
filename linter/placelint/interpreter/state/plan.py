"""Which arm a run takes at each undecided condition."""

from __future__ import annotations

from typing import NamedTuple

from placelint.interpreter.values import Unknown
from placelint.source import Site


class Attempt(NamedTuple):
    """One entry into a `try` statement, or into a `with` whose manager may swallow failures."""

    site: Site
    number: int  # Counts the entries at that site, from 1.


class Plan(NamedTuple):
    """A run takes the preferred arm, the one that leads on to more code, unless the plan says otherwise."""

    flipped: frozenset[Site] = frozenset()
    inverted: bool = False  # Take the other arm everywhere, except at `flipped`.
    goal: Site | None = None  # Prefer arms that lead here.
    process: tuple[int, ...] = ()  # Go into each child process that is started after this many others.
    command: int = 0  # Which of a program's commands to run, if the command line names none.
    overturned: frozenset[Site] = frozenset()  # The presumptions that turn out false.
    callbacks: frozenset[Site] = frozenset()  # The functions that unseen code calls.
    stops_at: Site | None = None  # A guard that the program does not get past.
    exposed: frozenset[Attempt] = frozenset()  # Their handlers are known to end the program.
    last_failure: int | None = None  # End the run once this many of a library's calls have failed.

    def choose(self, site: Site, preferred: bool) -> bool:
        return preferred ^ self.inverted ^ (site in self.flipped)

    def flips_any(self, decisions: list[Decision]) -> bool:
        return any(decision.site in self.flipped for decision in decisions)

    def flipping(self, *sites: Site) -> Plan:
        return self._replace(flipped=self.flipped.symmetric_difference(sites))

    def overturning(self, *sites: Site) -> Plan:
        return self._replace(overturned=self.overturned.union(sites))


class Decision(NamedTuple):
    site: Site
    outcome: bool
    condition: Unknown
    is_idle: bool = False  # Its arms change nothing, or one only skips an item of data.

    @property
    def cause(self) -> str:
        return str(self.condition.origin)
