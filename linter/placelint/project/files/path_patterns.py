"""Path patterns in the syntax of `.gitignore`.

Every path of a project is tested on every run, and `pathspec` takes longer over that than all the rest of a
cached run. Here a series of patterns becomes one regular expression.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from fnmatch import translate
from itertools import groupby

from placelint.project.files.disk import folders_up, is_within, relative

_PIECE = re.compile(r"\\(.)|(\[[!^]?+\]?+[^\]]*+\])|(.)", re.DOTALL)
_MOST_DOUBLE_STARS = 3  # Each multiplies the time that a failed match can take.


class Patterns:
    """Patterns that start from `folder`. The last one to match decides."""

    def __init__(self, folder: str, lines: Iterable[str]) -> None:
        self._folder = folder
        stripped = (line if line.endswith("\\ ") else line.rstrip() for line in lines)
        patterns = [line for line in stripped if line.strip("!/") and not line.startswith("#")]
        self._series = [
            (not is_negated, _Series([pattern[is_negated:] for pattern in series]))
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


class _Series:
    def __init__(self, patterns: list[str]) -> None:
        self._names: set[str] = set()
        suffixes, by_name, by_path = [], [], []
        for pattern in patterns:
            body, end = pattern.removesuffix("/"), "/" if pattern.endswith("/") else "/?"
            if "/" in body:
                by_path.append(_path_expression(body.removeprefix("/")) + end)
            elif not re.search(r"[*?\[\\]", body):
                self._names |= {body + "/", pattern}
            elif re.fullmatch(r"\*[^*?\[\\]+", body):
                suffixes += [body[1:] + "/", pattern[1:]]
            else:
                by_name.append(_name_expression(body) + end)
        self._suffixes = tuple(suffixes)
        self._by_name = re.compile("|".join(by_name))
        self._by_path = re.compile("|".join(by_path))

    def matches(self, path: str, is_folder: bool) -> bool:
        name = path.rpartition("/")[2]
        if is_folder:
            name, path = name + "/", path + "/"
        return bool(
            name in self._names
            or name.endswith(self._suffixes)
            or self._by_name.fullmatch(name)
            or self._by_path.fullmatch(path)
        )


def _path_expression(pattern: str) -> str:
    *folders, last = re.sub(r"(?<![^/])(?:\*\*/)+", "**/", pattern).split("/")
    if folders.count("**") > _MOST_DOUBLE_STARS:
        return "(?!)"
    start = "".join("(?:[^/]+/)*" if name == "**" else _name_expression(name) + "/" for name in folders)
    return start + (".+" if last == "**" else _name_expression(last))


def _name_expression(pattern: str) -> str:
    stretches = [""]
    for escaped, bracket, plain in _PIECE.findall(pattern):
        if plain == "*":
            stretches.append("")
        elif bracket:
            stretches[-1] += "(?!/)" + translate(re.sub(r"^\[\^", "[!", bracket))[:-2]  # Without its anchor.
        else:
            stretches[-1] += "[^/]" if plain == "?" else re.escape(escaped or plain)
    if len(stretches) == 1:
        return stretches[0]
    # Taking the first place that each middle stretch fits loses no match, and keeps the time linear.
    middle = "".join(f"(?>[^/]*?{stretch})" for stretch in stretches[1:-1])
    return f"(?=[^/]){stretches[0]}{middle}[^/]*{stretches[-1]}"
