"""Shares work between processes. Unlike the standard pools, it knows which item a dead worker held."""

from __future__ import annotations

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from multiprocessing.connection import Connection, wait
from typing import NamedTuple, TypeVar

from placelint.gc_tuning import collecting_between_runs

_Item = TypeVar("_Item")
_Answer = TypeVar("_Answer")

_MOST_ON_WINDOWS = 60  # It cannot wait for more than 63 pipes at once.


class Death(NamedTuple):
    cause: str


def can_fork() -> bool:
    return sys.platform == "linux" and threading.active_count() == 1


class _Worker:
    def __init__(self, work: Callable[[_Item], object], share: deque[int], others: Sequence[_Worker]) -> None:
        forks = can_fork()
        context = multiprocessing.get_context("fork") if forks else multiprocessing.get_context("spawn")
        self.share = share
        self.index = -1
        self.connection, theirs = context.Pipe()
        inherited = [worker.connection for worker in (self, *others)] if forks else []
        self.process = context.Process(target=_serve, args=(work, theirs, inherited), daemon=True)
        with nullcontext() if forks else _safe_import_path():
            self.process.start()
        theirs.close()

    def stop(self) -> Death:
        self.connection.close()
        self.process.kill()
        self.process.join()
        code = self.process.exitcode or 0
        return Death(
            f"was ended by {signal.Signals(-code).name}" if code < 0 else f"exited with status {code}"
        )


@contextmanager
def _safe_import_path() -> Iterator[None]:
    """Or a spawned Python would run a checked `signal.py` in the working folder for the library's."""
    before = os.environ.get("PYTHONSAFEPATH")
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        if before is None:
            del os.environ["PYTHONSAFEPATH"]
        else:
            os.environ["PYTHONSAFEPATH"] = before


def _end_with_parent() -> None:
    """A parent that is killed cannot stop its workers, and a busy one would not notice for a long time."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _serve(work: Callable[[_Item], object], connection: Connection, inherited: Sequence[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent stops its workers.
    for end in inherited:  # While a copy is open here, a killed parent would go unnoticed.
        end.close()
    with suppress(RuntimeError):  # The system has no more threads to give.
        threading.Thread(target=_end_with_parent, daemon=True).start()
    gc.freeze()  # Collecting what came from the parent would only copy its pages.
    with collecting_between_runs(), suppress(EOFError, OSError):
        while True:
            connection.send(work(connection.recv()))


def spread(
    work: Callable[[_Item], _Answer], item_at: Callable[[int], _Item], total: int, count: int
) -> Iterator[tuple[int, _Answer | Death]]:
    """Yields each item's index and answer as they come. An item is made only when its turn has come.

    Neighbouring items tend to need the same files, so each worker takes a stretch of them. One that
    finishes early takes over half of the longest stretch left. If none can be started, this process
    does the work.
    """
    count = min(count, total, _MOST_ON_WINDOWS if sys.platform == "win32" else count)
    shares = [deque(range(total * n // count, total * (n + 1) // count)) for n in range(count)]
    busy: list[_Worker] = []

    def feed(share: deque[int], worker: _Worker | None) -> None:
        if not share:
            longest = max(shares, key=len)
            share.extendleft([longest.pop() for _ in range((len(longest) + 1) // 2)])
        if share:
            try:
                worker = worker or _Worker(work, share, busy)
            except OSError:  # The system has no more processes to give.
                return
            worker.index = share.popleft()
            busy.append(worker)
            with suppress(OSError):  # If it has died, reading its answer will say so.
                worker.connection.send(item_at(worker.index))
        elif worker is not None:
            worker.stop()

    try:
        for share in () if multiprocessing.current_process().daemon else shares:  # A daemon may start none.
            feed(share, None)
        while busy:
            ready = wait([worker.connection for worker in busy])
            worker = next(worker for worker in busy if worker.connection in ready)
            try:
                answer = worker.connection.recv()
            except (EOFError, OSError):
                worker.process.join(1)
                answer = worker.stop()
            yield worker.index, answer
            busy.remove(worker)
            feed(worker.share, None if worker.connection.closed else worker)
        for share in shares:
            yield from ((index, work(item_at(index))) for index in share)
    finally:
        for worker in busy:
            worker.stop()
