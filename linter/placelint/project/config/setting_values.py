"""Reads the values that the command line and the configuration file share."""

from __future__ import annotations

import re
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from placelint.analysis.jobs import EntryCall
from placelint.project.errors import UsageError
from placelint.releases import NEWEST, minor_of, stated_release

if TYPE_CHECKING:
    from placelint.graph.hardware import Hardware

_ENTRY = re.compile(
    r"(?P<module>(?:[A-Za-z]:[\\/])?[^:(]+)(?::\s*(?P<function>\w+(?:\.\w+)*)\s*(?P<call>\(.*\))?)?",
    re.DOTALL,
)


class NamedEntry(NamedTuple):
    text: str
    module: str  # A dotted name, or a path.
    call: EntryCall | None  # None to run the file as a program.


def read_hardware(spec: str) -> Hardware:
    from placelint.graph.hardware import parse_hardware

    try:
        return parse_hardware(spec)
    except ValueError as problem:
        raise UsageError(str(problem)) from None


def read_version(text: str) -> str:
    """In the form of `placelint.releases`."""
    text = text.strip()
    release = {"1": "1.15", "1.x": "1.15", "2": NEWEST, "2.x": NEWEST}.get(text) or stated_release(text)
    if release is None or not (release.startswith("2") or minor_of(release) == (1, 15)):
        hint = "did you mean `1.15`?" if text.startswith(("0", "1")) else "write it as `2.15` or `2.15.1`"
        raise UsageError(f"TensorFlow `{text}` is neither 1.15 nor a 2.x; {hint}")
    return release


def read_arguments(arguments: str | Sequence[str]) -> tuple[str, ...]:
    if not isinstance(arguments, str):
        return tuple(arguments)
    import shlex

    words = shlex.shlex(arguments, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if sys.platform == "win32":  # There a backslash separates folders.
        words.escape = ""
    try:
        return tuple(words)
    except ValueError as problem:
        raise UsageError(f"bad program arguments `{arguments}`: {str(problem).lower()}") from None


def read_entry(text: str) -> NamedEntry:
    found = _ENTRY.fullmatch(text.strip())
    if found is None:
        raise UsageError(f"bad entry `{text}`: write `module:function` or `module:function(1, name='x')`")
    call = _read_call(text, found["function"], found["call"] or "()") if found["function"] else None
    return NamedEntry(text, found["module"].strip(), call)


def _read_call(text: str, function: str, arguments: str) -> EntryCall:
    import ast

    try:
        match ast.parse("f" + arguments, mode="eval").body:
            case ast.Call(ast.Name(), positional, keywords) if all(keyword.arg for keyword in keywords):
                named = tuple((str(keyword.arg), ast.literal_eval(keyword.value)) for keyword in keywords)
                return EntryCall(function, tuple(map(ast.literal_eval, positional)), named)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        pass
    raise UsageError(f"bad entry `{text}`: its arguments must be Python literals")
