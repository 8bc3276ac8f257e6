"""The steps that a run has left, and the limits that it has hit."""

from __future__ import annotations

from typing import NamedTuple

from placelint.interpreter.state import limits
from placelint.interpreter.state.frames import Frame
from placelint.interpreter.values import (
    OutOfBudget,
    Unknown,
)
from placelint.source import Site, Stack


class Gap(NamedTuple):
    """Something that the analysis left out."""

    site: Site
    reason: str


class LostSight(NamedTuple):
    """A blind spot: something out of sight that could hold or hide a failure."""

    stack: Stack
    reason: str
    help: str


class Budget:
    """Where a run is, and how much further it may go."""

    frame: Frame
    last_site: Site  # Where the budget ran out, or the latest exception was first raised.

    def __init__(self, steps: int) -> None:
        self.steps_left = steps
        self.steps_spent_importing = 0
        self.exhausted_in: str | None = None  # The installed package in which the steps ran out.
        self.depth = 0
        self.limits_hit: list[Gap] = []
        self.lost_sight: dict[str, LostSight] = {}  # By reason.

    def stack(self) -> Stack:
        return self.frame.stack()

    def site(self) -> Site:
        """The user's line: inside an installed package, the call that led there."""
        frame = self.frame
        return frame.stack().site if frame.module.source.installed_in else frame.site(frame.node)

    @property
    def installed_package(self) -> str | None:
        """The installed package whose own code is running, if any."""
        return self.frame.module.source.installed_in

    def spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0 and not self.renew():
            self.last_site, self.exhausted_in = self.site(), self.installed_package
            raise OutOfBudget

    def renew(self) -> bool:
        """Whether a run that has spent its steps is given more."""
        return False

    def hit_limit(self, reason: str) -> Unknown:
        gap = Gap(self.site(), reason)
        self.steps_left -= limits.STEPS_FOR_HITTING_A_LIMIT
        if self.installed_package:
            self.lose_package(self.installed_package, reason)
        elif gap not in self.limits_hit[-100:]:
            self.limits_hit.append(gap)
        return Unknown(reason)

    def first_limits_hit(self) -> list[Gap]:
        """The first for each file and reason. One limit tends to be hit again on every line that follows."""
        return list({(gap.site.source, gap.reason): gap for gap in reversed(self.limits_hit)}.values())

    def lose_package(self, package: str, cause: str, at: Site | None = None) -> None:
        """What stops the analysis inside an installed package is a blind spot, and no fault of the file's."""
        self.lose_sight(
            f"The installed package `{package}` was not followed to the end: {cause}.",
            f"Check by hand which devices `{package}` asks for here.",
            at,
        )

    def lose_sight(self, reason: str, help: str, at: Site | Stack | None = None) -> None:
        """Records a blind spot, by default at the line being run. The first with each reason is kept.

        `reason` and `help` are sentences for the user, with code in backquotes.
        """
        if reason not in self.lost_sight:
            stack = Stack(at) if isinstance(at, Site) else at or self.stack()
            self.lost_sight[reason] = LostSight(stack, reason, help)

    def too_large(self, size: int) -> bool:
        self.spend(min(size, limits.VALUE_SIZE) // 40)
        if size > limits.VALUE_SIZE:
            self.vast_value()
        return size > limits.VALUE_SIZE

    def vast_value(self) -> Unknown:
        return self.hit_limit("a value is too large to work out")
