"""Tunes Python's cycle collector, for processes that are placelint's own."""

from __future__ import annotations

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

# The defaults spend a tenth of a run looking again and again at modules, catalogs and lowered files.
_THRESHOLDS = 300_000, 1, 2
_BLOCKS_BETWEEN_SWEEPS = 700_000  # About 70 MB.


@contextmanager
def collecting_rarely() -> Iterator[None]:
    thresholds = gc.get_threshold()
    gc.set_threshold(*_THRESHOLDS)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@contextmanager
def as_whole_process() -> Iterator[None]:
    """For work after which the process ends. Python's last collections would take a tenth of a short run."""
    gc.set_threshold(*_THRESHOLDS)
    try:
        yield
    finally:
        gc.freeze()


class Sweeper:
    """Frees what finished tasks have left, which outlives the young collections, once there is much of it."""

    def __init__(self) -> None:
        self._blocks = sys.getallocatedblocks()

    def after_task(self) -> None:
        if sys.getallocatedblocks() - self._blocks > _BLOCKS_BETWEEN_SWEEPS:
            gc.collect()
            self._blocks = sys.getallocatedblocks()
