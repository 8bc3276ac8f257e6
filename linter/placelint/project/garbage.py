"""Tunes Python's cycle collector, for processes that are placelint's own."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager

# The defaults spend a tenth of a run looking again and again at modules, catalogs and lowered files.
_THRESHOLDS = 300_000, 1, 1_000_000


@contextmanager
def collecting_rarely() -> Iterator[None]:
    thresholds = gc.get_threshold()
    gc.set_threshold(*_THRESHOLDS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
        gc.unfreeze()


def collect_between_tasks() -> None:
    """What outlives a task is there to stay, so no later collection looks at it."""
    if gc.get_threshold() == _THRESHOLDS:
        gc.collect()
        gc.freeze()
