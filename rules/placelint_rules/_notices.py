"""What the rules for silent changes share."""

from __future__ import annotations

from collections.abc import Iterator

from placelint.placement.results import Notice, NoticeKind
from placelint.trace import Execution, Trace


def settled(trace: Trace) -> Iterator[Execution]:
    """The executions that surely place, and whose soft placement is known."""
    for execution in trace.executions:
        if execution.soft is not None and not execution.is_expected and not execution.placement.conflicts:
            yield execution


def notices(trace: Trace, *kinds: NoticeKind) -> Iterator[tuple[Notice, Execution]]:
    for execution in settled(trace):
        yield from ((notice, execution) for notice in execution.placement.notices if notice.kind in kinds)
