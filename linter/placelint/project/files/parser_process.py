"""Parses on a spare core, for a run that has only one task.

Importing libcst takes as long as all the rest of a small check. This process does that while the analysis
imports its own modules, and then reads ahead through the files that the program imports.
"""

from __future__ import annotations

import multiprocessing
import signal
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from placelint.project.files.cache import Cache
    from placelint.syntax.unit import PieceRequest

_ASKERS = 2  # One for each version of TensorFlow that judges the task.


class ParserProcess:
    """If the parser has died, it answers None, and the asker parses."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("fork")
        self._connections, theirs = zip(*(context.Pipe() for _ in range(_ASKERS)), strict=True)
        self._connection: Connection = self._connections[0]
        self._process = context.Process(target=_serve, args=(theirs, self._connections), daemon=True)
        self._process.start()
        for end in theirs:
            end.close()

    def ask_as(self, asker: int) -> None:
        """Processes that ask at the same time need different numbers."""
        self._connection = self._connections[asker]

    def read_ahead(self, paths: Sequence[str], cache: Cache) -> None:
        """It must be called once, before any piece is asked for."""
        with suppress(OSError):
            self._connection.send((paths, cache))

    def lowered(self, request: PieceRequest) -> bytes | None:
        try:
            self._connection.send(request)
            return self._connection.recv_bytes() or None
        except (EOFError, OSError):
            return None

    def stop(self) -> None:
        for end in self._connections:
            end.close()
        self._process.kill()
        self._process.join()


_started_early: list[ParserProcess] = []


def _start() -> ParserProcess | None:
    if "libcst" in sys.modules or multiprocessing.current_process().daemon:  # A daemon may start none.
        return None
    with suppress(OSError):
        return ParserProcess()
    return None


def start_early() -> None:
    """For a command that knows, before it has planned its tasks, that it will parse."""
    if not _started_early and (parser := _start()) is not None:
        _started_early.append(parser)


@contextmanager
def parser_process(*, is_wanted: bool) -> Iterator[ParserProcess | None]:
    parser = _started_early.pop() if _started_early else _start() if is_wanted else None
    try:
        yield parser if is_wanted else None
    finally:
        if parser is not None:
            parser.stop()


def _serve(connections: Sequence[Connection], other_ends: Sequence[Connection]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent stops it.
    for end in other_ends:  # While a copy is open here, a killed parent would go unnoticed.
        end.close()
    import placelint.syntax.lowering  # noqa: F401
    from placelint.project.files.documents import Document, read_content
    from placelint.syntax.unit import first_request, lowered_data

    ready: dict[str, bytes] = {}
    with suppress(Exception):  # The asker then meets the same fault, and reports it with the file's name.
        paths, cache = connections[0].recv()
        ahead = deque(paths)
        while True:
            while ahead and not wait(connections, 0):
                path = ahead.popleft()
                request = first_request(Document(path, path, read_content(path)).source.text)
                if request.key not in ready and cache.get(request.key) is None:
                    ready[request.key] = lowered_data(request) or b""
            for connection in cast("list[Connection]", wait(connections)):
                request = connection.recv()
                ready[request.key] = ready.get(request.key) or lowered_data(request) or b""
                connection.send_bytes(ready[request.key])
