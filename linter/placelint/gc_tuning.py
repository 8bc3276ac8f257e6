"""Private. Takes over Python's cycle collector, in processes that are placelint's own.

A run keeps all that it makes until it ends, and then most of it is garbage at once. Left to itself, the
collector would go through each run several times while it is still alive.
"""

from __future__ import annotations

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

_BLOCKS_BETWEEN_SWEEPS = 700_000  # About 70 MB.


class _Sweeper:
    def __init__(self) -> None:
        self._after_latest = self._after_full = 0  # The blocks that were still in use.

    def sweep(self) -> None:
        if gc.get_threshold()[0] or sys.getallocatedblocks() - self._after_latest < _BLOCKS_BETWEEN_SWEEPS:
            return
        gc.collect(1)  # What survived earlier sweeps is mostly modules, catalogs and lowered files.
        self._after_latest = sys.getallocatedblocks()
        self._after_full = self._after_full or self._after_latest
        if self._after_latest - self._after_full > 2 * _BLOCKS_BETWEEN_SWEEPS:
            gc.collect()
            self._after_latest = self._after_full = sys.getallocatedblocks()


# Frees what finished runs have left, once there is much of it. It does nothing while Python collects.
sweep = _Sweeper().sweep


@contextmanager
def collecting_between_runs() -> Iterator[None]:
    thresholds = gc.get_threshold()
    gc.set_threshold(0)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)


@contextmanager
def as_whole_process() -> Iterator[None]:
    """For work after which the process ends. Python's last collections would take a tenth of a short run."""
    gc.set_threshold(0)
    try:
        yield
    finally:
        gc.freeze()
