"""Private. What the analysis of a program saw and did not see, as plain data."""

from __future__ import annotations

from typing import Final, Literal, NamedTuple

BLIND_SPOT: Final = "blind-spot"  # Stands where a rule's name would, in ignore comments and in reports.


class BlindSpot(NamedTuple):
    """Where the analysis lost sight of something that could hold or hide a failure."""

    path: str  # Absolute.
    line: int
    reason: str
    help: str


class Followed(NamedTuple):
    """The furthest point to which a program was followed."""

    kind: Literal["session", "function", "eager", "unrun"]  # "unrun": a graph that is run nowhere in sight.
    path: str
    line: int
    call: str  # What the line calls, such as "model.fit", or "".


class Sight(NamedTuple):
    """How much of one program the analysis saw."""

    followed: Followed | None = None  # None if no op was seen.
    blind_spots: tuple[BlindSpot, ...] = ()
    needs_are_certain: bool = False


class Suspect(NamedTuple):
    """A blind spot, before the project's files have had their say."""

    spot: BlindSpot
    module: str = ""  # The import that did not resolve, if that is the cause.
    only_if_in_project: bool = False  # Nothing suggests that it bears on placement, unless its source does.
    awaits_a_caller: bool = False  # It is a scope in an uncalled function, which another run may resolve.
