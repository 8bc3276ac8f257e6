"""Chooses the child processes to follow. Each costs a run of its parent up to the fork.

A child is idle if it does nothing with TensorFlow, like most that prepare data.
"""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterator

from placelint.analysis.runs import Run
from placelint.interpreter.state.children import Child

_ALWAYS_FOLLOWED = 8
_STEPS_FOR_THE_REST = 1_000_000
_FEWEST_STEPS_FOR_A_RUN = 10_000  # A run has a cost before its first step.
_ENOUGH_IDLE_SIBLINGS = 2


class _Choice:
    """What the children followed so far say about the others."""

    def __init__(self) -> None:
        self._followed, self._steps_left = 0, _STEPS_FOR_THE_REST
        self._idle: Counter[Hashable] = Counter()  # By family.
        self._busy: set[Hashable] = set()
        self._idle_work: set[Hashable] = set()

    def is_wanted(self, child: Child) -> bool:
        if child.work is not None and child.work in self._idle_work:
            return False
        if child.is_inner:
            return not self.has_idle_siblings(child, 1)
        return self._followed < _ALWAYS_FOLLOWED or not self.has_idle_siblings(child, _ENOUGH_IDLE_SIBLINGS)

    def has_idle_siblings(self, child: Child, count: int) -> bool:
        return child.family not in self._busy and self._idle[child.family] >= count

    def is_affordable(self, child: Child) -> bool:
        return self._followed < _ALWAYS_FOLLOWED or child.steps < self._steps_left

    def note(self, child: Child, steps: int, *, is_idle: bool) -> None:
        self._followed += 1
        if self._followed > _ALWAYS_FOLLOWED:
            self._steps_left -= max(steps, _FEWEST_STEPS_FOR_A_RUN)
        if is_idle:
            self._idle[child.family] += 1
            self._idle_work.add(child.work)
        else:
            self._busy.add(child.family)


def explore_children(first: Run, follow: Callable[[tuple[int, ...]], Run]) -> Child | None:
    """`follow` is given a `Plan.process`. Returns the first child left out that may use TensorFlow."""
    choice, left_out = _Choice(), None
    pending = deque(_started_in(first, ()))
    while pending:
        lineage, child = pending.popleft()
        if not choice.is_wanted(child):
            continue
        if not choice.is_affordable(child):
            left_out = left_out or (None if choice.has_idle_siblings(child, 1) else child)
            continue
        run = follow(lineage)
        pending += _started_in(run, lineage)
        own_start = run.machine.children[lineage[-1] :]
        is_idle = [each.activity for each in own_start] == [run.machine.activity]
        choice.note(child, run.steps, is_idle=is_idle)
    return left_out


def _started_in(run: Run, lineage: tuple[int, ...]) -> Iterator[tuple[tuple[int, ...], Child]]:
    start = lineage[-1] + 1 if lineage else 0
    return (((*lineage, index), child) for index, child in enumerate(run.machine.children[start:], start))
