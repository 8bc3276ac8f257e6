"""`re`. Python cannot interrupt a match, so one runs only if its worst case is small."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable
from functools import lru_cache
from importlib import import_module

from placelint.interpreter.modelling import (
    Model,
    Value,
    call,
    current,
    fold,
    is_vague,
    join,
    library_result,
    pure,
)
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.backtracking import MOST_WORK, worst_case
from placelint.source import HOLE

_LONGEST_PATTERN = 1_000
_LONGEST_SUBJECT = 5_000
_LONGEST_FREE_RESULT = 50_000
_WORK_IN_A_STEP = 20_000
_FLAGS = re.IGNORECASE | re.MULTILINE | re.DOTALL | re.VERBOSE | re.ASCII | re.UNICODE
_OPERATIONS = ("findall", "finditer", "fullmatch", "match", "search", "split", "sub", "subn")


@lru_cache(maxsize=256)
def _compile(pattern: str, flags: int) -> tuple[re.Pattern[str], Value] | None:
    with warnings.catch_warnings(action="ignore"):
        try:
            return re.compile(pattern, flags), import_module("re._parser").parse(pattern, flags)
        except (re.error, ValueError, OverflowError):
            return None


class Match(Model):
    """`re.Match`."""

    def __init__(self, match: re.Match[str]) -> None:
        self.string, self.lastindex, self.lastgroup = match.string, match.lastindex, match.lastgroup
        for name in ("end", "group", "groupdict", "groups", "span", "start"):
            setattr(self, name, pure(getattr(match, name)))

    def __getitem__(self, group: Value) -> Value:
        return vars(self)["group"](group)


class Pattern(Model):
    """A compiled regular expression."""

    def __init__(self, pattern: Value, flags: Value = 0) -> None:
        self.pattern: Value = pattern.pattern if isinstance(pattern, Pattern) else pattern
        self.flags: Value = pattern.flags if isinstance(pattern, Pattern) else flags

    def __getattr__(self, name: str) -> Value:
        if name not in _OPERATIONS:
            raise AttributeError(name)
        return lambda *arguments, **options: self._run(name, arguments, options)

    def _affordable(self, subject: Value, *, is_anchored: bool) -> re.Pattern[str] | None:
        pattern, flags = self.pattern, self.flags
        if not isinstance(pattern, str) or not isinstance(subject, str) or type(flags) is not int:
            return None
        if is_vague([pattern, subject]) or len(pattern) > _LONGEST_PATTERN or len(subject) > _LONGEST_SUBJECT:
            return None
        current().spend(len(pattern) // 2)
        compiled = _compile(str(pattern), flags & _FLAGS)
        if compiled is None:
            return None
        work = worst_case(compiled[1], str(subject), is_anchored=is_anchored)
        if work >= MOST_WORK:
            return None
        current().spend(work // _WORK_IN_A_STEP + len(subject) // 20)
        return compiled[0]

    def _run(self, name: str, arguments: tuple[Value, ...], options: dict[str, Value]) -> Value:
        replaces = name.startswith("sub")
        subject = arguments[replaces] if len(arguments) > replaces else options.get("string")
        compiled = self._affordable(subject, is_anchored=name in ("match", "fullmatch"))
        is_long = any(isinstance(part, str) and len(part) > _LONGEST_SUBJECT for part in arguments)
        if compiled is None or is_long or len(arguments) < replaces or is_vague([arguments, options]):
            return library_result(f"re.{name}")
        if replaces and not _stays_short(arguments[0], subject):
            arguments = (_bounded(arguments[0]), *arguments[1:])
        try:
            result = getattr(compiled, name)(*arguments, **options)
        except (re.error, TypeError, IndexError):
            return library_result(f"re.{name}")
        if name == "finditer":
            return iter([Match(match) for match in result])
        return Match(result) if isinstance(result, re.Match) else result


def _stays_short(replacement: Value, subject: Value) -> bool:
    """At worst, each character of the replacement puts the whole subject in at each position."""
    return type(replacement) is str and len(replacement) * len(subject) ** 2 <= _LONGEST_FREE_RESULT


def _bounded(replacement: Value) -> Callable[[re.Match[str]], Value]:
    def replace(match: re.Match[str]) -> Value:
        text = match.expand(replacement) if isinstance(replacement, str) else call(replacement, Match(match))
        current().spend(1 + len(text) // 20 if isinstance(text, str) else 1)
        return text

    return replace


def _operation(name: str) -> Callable[..., Value]:
    flags_at = {"split": 2, "sub": 3, "subn": 3}.get(name, 1)

    def run(pattern: Value, *arguments: Value, flags: Value = 0, **options: Value) -> Value:
        flags = arguments[flags_at] if len(arguments) > flags_at else flags
        return Pattern(pattern, flags)._run(name, arguments[:flags_at], options)

    return run


def re_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule(
        "re",
        {
            **{name: int(flag) for name, flag in re.RegexFlag.__members__.items()},
            **{name: _operation(name) for name in _OPERATIONS},
            "compile": Pattern,
            "Pattern": Pattern,
            "Match": Match,
            "escape": lambda pattern: (
                join([fold(re.escape, [pattern], {})]) if not is_vague(pattern) else HOLE
            ),
        },
    )
