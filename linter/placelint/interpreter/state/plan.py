"""Which arm a run takes at each undecided condition."""

from __future__ import annotations

from typing import NamedTuple

from placelint.source import Site


class Plan(NamedTuple):
    """A run takes the preferred arm, the one that leads on to more code, unless the plan says otherwise."""

    flipped: frozenset[Site] = frozenset()
    inverted: bool = False  # Take the other arm everywhere, except at `flipped`.
    goal: Site | None = None  # Prefer arms that lead here.
    process: int | None = None  # Go into the child process that is started after this many others.

    def choose(self, site: Site, preferred: bool) -> bool:
        return preferred ^ self.inverted ^ (site in self.flipped)

    def flips_any(self, decisions: list[Decision]) -> bool:
        return any(decision.site in self.flipped for decision in decisions)

    def flipping(self, *sites: Site) -> Plan:
        return self._replace(flipped=self.flipped.symmetric_difference(sites))


class Decision(NamedTuple):
    site: Site
    outcome: bool
    cause: str
