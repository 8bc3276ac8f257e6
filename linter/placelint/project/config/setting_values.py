"""Reads the values that the command line and the configuration file share."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Final, NamedTuple

from placelint.analysis.jobs import EntryCall
from placelint.project.errors import UsageError

if TYPE_CHECKING:
    from placelint.graph.hardware import Hardware

OLD_VERSION: Final = "1.15"
NEW_VERSION: Final = "2.22"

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
    from placelint.tensorflow.catalog import versions

    release = re.sub(r"^(\d+\.\d+)\.\d+$", r"\1", text.strip())
    version = {"1": OLD_VERSION, "2": NEW_VERSION}.get(release, release)
    if version not in versions():
        nearest = OLD_VERSION if release.startswith("1") else NEW_VERSION
        raise UsageError(
            f"TensorFlow `{text}` is not one of {', '.join(versions())}; did you mean `{nearest}`?"
        )
    return version


def read_arguments(arguments: str | Sequence[str]) -> tuple[str, ...]:
    if not isinstance(arguments, str):
        return tuple(arguments)
    import shlex

    try:
        return tuple(shlex.split(arguments))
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
