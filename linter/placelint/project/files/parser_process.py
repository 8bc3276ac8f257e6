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
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from placelint.project.files.cache import Cache
    from placelint.syntax.unit import PieceRequest


class ParserProcess:
    """One process may ask at a time. If the parser has died, it answers None, and the asker parses."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("fork")
        self._connection, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, self._connection), daemon=True)
        self._process.start()
        theirs.close()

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
        self._connection.close()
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


def _serve(connection: Connection, other_end: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent stops it.
    other_end.close()  # While a copy is open here, a killed parent would go unnoticed.
    import placelint.syntax.lowering  # noqa: F401
    from placelint.project.files.documents import Document, read_content
    from placelint.syntax.unit import first_request, lowered_data

    ready: dict[str, bytes] = {}
    with suppress(Exception):  # The asker then meets the same fault, and reports it with the file's name.
        paths, cache = connection.recv()
        ahead = deque(paths)
        while True:
            while ahead and not connection.poll():
                path = ahead.popleft()
                request = first_request(Document(path, path, read_content(path)).source.text)
                if request.key not in ready and cache.get(request.key) is None:
                    ready[request.key] = lowered_data(request) or b""
            request = connection.recv()
            connection.send_bytes(ready.get(request.key) or lowered_data(request) or b"")
            ready[request.key] = b""
