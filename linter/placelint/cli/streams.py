"""Standard input, output and error."""

from __future__ import annotations

import io
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Final

from placelint.output.terminal import Style, as_text, printable, wants_color
from placelint.project.errors import UsageError

if TYPE_CHECKING:
    from placelint.project.results import Failure
    from placelint.project.schedule.running import Progress

FOUND_ERRORS: Final = 1
CANNOT_CHECK: Final = 2

_SECONDS_BEFORE_PROGRESS = 0.5
_CLEAR_LINE = "\r\x1b[K"


def prepare_output() -> None:
    """Whoever closed a stream wants nothing from it, and still gets the exit status."""
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115 - Open until the exit.
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def read_input() -> bytes:
    if sys.stdin is None:
        raise UsageError("standard input is closed")
    return sys.stdin.buffer.read()


def write(text: str | bytes, path: str | None = None) -> None:
    """To the file, or else to standard output. Bytes keep their encoding and line ends."""
    try:
        if path is not None:
            os.makedirs(os.path.dirname(path) or os.curdir, exist_ok=True)
        if isinstance(text, bytes):
            with nullcontext(sys.stdout.buffer) if path is None else open(path, "wb") as stream:
                stream.write(text)
                stream.flush()
        elif path is None:
            print(text, end="", flush=True)
        else:
            with open(path, "w", encoding="utf-8", errors="backslashreplace") as file:
                file.write(text)
    except OSError as problem:
        if path is None:  # Or Python fails again when it flushes the stream at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(problem, BrokenPipeError):  # A reader such as `head` has seen enough.
            raise UsageError(f"cannot write {path or 'the output'}: {problem.strerror}") from None


def complain(message: str, level: str = "error") -> None:
    label = Style(color=wants_color(sys.stderr, "auto")).paint(f"{level}:", level)
    first, *rest = map(printable, message.split("\n"))
    print(as_text([f"placelint: {label} {first}", *rest]), end="", file=sys.stderr)


def report_failure(failure: Failure, *, verbose: bool) -> None:
    detail = (
        failure.traceback.rstrip()
        if verbose
        else "This is a fault in placelint or a rule; --verbose shows where."
    )
    complain(f"internal error in {failure.path}: {failure.reason}\n{detail}".rstrip())


@contextmanager
def progress_line(*, is_wanted: bool) -> Iterator[Progress | None]:
    """On a terminal, a run that takes a while shows how far it has got."""
    if not is_wanted or not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield None
        return
    started, is_shown = time.monotonic(), False

    def show(done: int, total: int) -> None:
        nonlocal is_shown
        if time.monotonic() - started > _SECONDS_BEFORE_PROGRESS:
            is_shown = True
            print(f"{_CLEAR_LINE}Analysed {done} of {total}", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if is_shown:
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)
