"""Stops the worker's main thread part-way through a question that has been withdrawn."""

from __future__ import annotations

import signal
from _thread import interrupt_main
from threading import Event
from traceback import walk_stack
from types import FrameType

_SECONDS_BETWEEN_TRIES = 0.002


class Withdrawn(BaseException):
    """Nobody is waiting for the answer any more."""


class Effort:
    """The work on one question."""

    def __init__(self) -> None:
        self._is_withdrawn = False
        self._is_over = Event()

    def __enter__(self) -> None:
        signal.signal(signal.SIGINT, self._interrupted)

    def __exit__(self, *_: object) -> None:
        self._is_withdrawn = False
        self._is_over.set()

    def stop_if_withdrawn(self, *_: int) -> None:
        if self._is_withdrawn:
            raise Withdrawn

    def withdraw(self) -> None:
        """For another thread to call. It keeps interrupting the main one until the work stops."""
        while not self._is_over.wait(_SECONDS_BETWEEN_TRIES):
            self._is_withdrawn = True
            interrupt_main()

    def _interrupted(self, number: int, frame: FrameType | None) -> None:
        # The interpreter's state dies with its run. Elsewhere, a cache or an import might be left half made.
        if frame is None or not _module(frame).startswith("placelint.interpreter."):
            return
        if not any(_module(outer).startswith("importlib") for outer, _ in walk_stack(frame)):
            self.stop_if_withdrawn()


def _module(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))
