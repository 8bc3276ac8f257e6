"""Path patterns in the syntax of `.gitignore`.

`pathspec` translates them. Importing it, and matching one pattern at a time as it does, would take longer
than all the rest of a cached run. So translations are cached and joined, and plain names need none.
"""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Iterable
from itertools import groupby

from placelint.project.files.cache import Cache, key_for
from placelint.project.files.disk import folders_up, is_within, relative

_SPECIAL = re.compile(r"[*?\[\\]")
_NOTHING = "(?!)"
_MOST_DOUBLE_STARS = 3  # Each multiplies the time that a failed match can take.
_FIRST_PLACEHOLDER = 0xF0000  # Private-use characters, which `pathspec` passes through.
_POSIX_CLASSES = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": r"!-/:-@\[-`{-~",
    "space": r" \t\n\r",
    "upper": "A-Z",
    "xdigit": "0-9A-Fa-f",
}


class Patterns:
    """Patterns that start from `folder`. The last one to match decides."""

    def __init__(self, folder: str, lines: Iterable[str], cache: Cache) -> None:
        self._folder = folder
        stripped = map(_without_trailing_spaces, lines)
        patterns = [line for line in stripped if line.strip("!/") and not line.startswith("#")]
        self._series = [
            (not is_negated, _Series([pattern[is_negated:] for pattern in series], cache))
            for is_negated, series in groupby(patterns, key=lambda pattern: pattern.startswith("!"))
        ][::-1]

    def verdict(self, path: str, *, is_folder: bool) -> bool | None:
        """Whether the path itself is matched or taken back, or None if no pattern speaks of it."""
        if self._series and path != self._folder and is_within(path, self._folder):
            tail = relative(path, self._folder)
            for is_matched, series in self._series:
                if series.matches(tail, is_folder):
                    return is_matched
        return None

    def covers(self, path: str, *, is_folder: bool = False) -> bool:
        """Whether the path, or else the nearest folder that a pattern speaks of, is matched."""
        verdict = self.verdict(path, is_folder=is_folder)
        for folder in folders_up(os.path.dirname(path), self._folder) if self._series else ():
            verdict = self.verdict(folder, is_folder=True) if verdict is None else verdict
        return bool(verdict)


def _without_trailing_spaces(line: str) -> str:
    stripped = line.rstrip()
    is_escaped = (len(stripped) - len(stripped.rstrip("\\"))) % 2
    return line[: len(stripped) + is_escaped]


class _Series:
    """Neighbouring patterns that all match, or all take back."""

    def __init__(self, patterns: list[str], cache: Cache) -> None:
        self._for_all = _Matcher([each for each in patterns if not each.endswith("/")], cache)
        self._for_folders = _Matcher([each[:-1] for each in patterns if each.endswith("/")], cache)

    def matches(self, path: str, is_folder: bool) -> bool:
        return self._for_all.matches(path) or (is_folder and self._for_folders.matches(path))


class _Matcher:
    def __init__(self, patterns: list[str], cache: Cache) -> None:
        self._names: set[str] = set()
        self._paths: set[str] = set()
        prefixes: list[str] = []
        suffixes: list[str] = []
        by_name: list[str] = []
        by_path: list[str] = []
        for pattern in patterns:
            pattern = re.sub(r"(?<![^/])\*{3,}(?![^/])", "**", pattern)
            pattern = re.sub(r"^/?(?:\*\*/)+(?=[^/]+$)", "", pattern)
            if not _SPECIAL.search(pattern):
                (self._paths if "/" in pattern else self._names).add(pattern.removeprefix("/"))
            elif "/" in pattern and pattern != "/**":
                by_path.append(pattern + "/*" if pattern.endswith("/**") else pattern)
            elif pattern.lstrip("/") == "**":
                prefixes.append("")
            elif pattern.startswith("*") and not _SPECIAL.search(pattern[1:]):
                suffixes.append(pattern[1:])
            elif pattern.endswith("*") and not _SPECIAL.search(pattern[:-1]):
                prefixes.append(pattern[:-1])
            else:
                by_name.append(pattern)
        self._prefixes, self._suffixes = tuple(prefixes), tuple(suffixes)
        self._by_name, self._by_path = _compile(by_name, cache), _compile(by_path, cache)

    def matches(self, path: str) -> bool:
        name = path.rpartition("/")[2]
        return bool(
            name in self._names
            or path in self._paths
            or name.startswith(self._prefixes)
            or name.endswith(self._suffixes)
            or self._by_name.fullmatch(name)
            or self._by_path.fullmatch(path)
        )


def _compile(patterns: list[str], cache: Cache) -> re.Pattern[str]:
    if not patterns:
        return re.compile(_NOTHING)
    with warnings.catch_warnings(action="ignore"):  # `re` warns of a class such as `[[a]`.
        return re.compile(
            cache.remember(key_for("patterns", patterns), lambda: "|".join(map(_translate, patterns)))
        )


def _translate(pattern: str) -> str:
    """An expression for the whole of a path. As in git, a malformed pattern matches nothing."""
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

    # `pathspec` reads neither escapes nor POSIX classes inside brackets, so they go round it.
    held: dict[int, str] = {}

    def hold(found: re.Match[str]) -> str:
        code = _FIRST_PLACEHOLDER + len(held)
        held[code] = _POSIX_CLASSES[found[2]] if found[2] else re.escape(found[1])
        return chr(code)

    try:
        plain = re.sub(r"\\(.)|\[:(\w+):\](?=.*\])", hold, pattern.removeprefix("/"))
        expression, _ = GitIgnoreSpecPattern.pattern_to_regex("/" + plain)
        if expression is None or expression.count(".+") > _MOST_DOUBLE_STARS:
            return _NOTHING
        expression = re.sub(r"\(\?P<\w+>/\)", _NOTHING, expression)  # Not what lies below the path.
        # Taking the first fit of what lies between two stars loses no match, and keeps the time linear.
        between_stars = r"\[\^/\]\*((?:\[\^/\](?![*+])|(?!\[\^/\])[^/])*+)(?=\[\^/\]\*)"
        expression = re.sub(between_stars, r"(?>[^/]*?\1)", expression)
        expression = re.sub(r"(?<!\\)\[\^(?!/\])", "(?!/)[^", expression)  # `[!a]` is never a slash.
        return re.compile(expression.translate(held)).pattern
    except (ValueError, KeyError, re.error):
        return _NOTHING
