"""Which TensorFlow a folder's requirement files ask for."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from placelint.project.files.disk import read_text_if_any

_FILE_NAME = re.compile(
    r"(?:.*requirements|constraints).*\.(?:txt|in)|(?:environment|conda).*\.ya?ml"
    r"|pyproject\.toml|setup\.py|setup\.cfg|Pipfile"
)
_CLAUSE = r"(===?|~=|<=?|>=?|!=|\^|~|=)?[ \t]*+(\d{1,4})(?:\.(\d{1,4}))?[\w.*+]*+"
# As pip and conda write it, or as the key of a Poetry or Pipfile table.
_REQUIREMENT = (
    r"(?im)^[^#\n]*?(?<![\w/.-])(?<!\w-)tensorflow(?:[-_](?:gpu|cpu|rocm|macos|base))?(?:\[[\w, -]*+\])?"
    r"""(?:["']?[ \t]*+=[ \t]*+(?:\{[^}\n]*?version[ \t]*+=[ \t]*+)?["']"""
    r"""|[ \t]*+\(?(?=[=<>~!])|[ \t]++(?=\d+\.))"""
    rf"(?P<clauses>(?:{_CLAUSE}[ \t]*+,?[ \t]*+)++)"
)


def is_requirements_file(name: str) -> bool:
    return _FILE_NAME.fullmatch(name) is not None


def required_majors(folder: str, names: list[str]) -> set[int]:
    """The major versions that the folder's files allow, or none if they do not say."""
    paths = [os.path.join(folder, name) for name in names if is_requirements_file(name)]
    if "requirements" in names:
        with suppress(OSError), os.scandir(os.path.join(folder, "requirements")) as entries:
            paths += [entry.path for entry in entries if entry.name.endswith((".txt", ".in"))]
    return {major for path in paths for major in _majors_in(read_text_if_any(path))}


def _majors_in(text: str) -> Iterator[int]:
    if "tensorflow" in text.lower():
        for requirement in re.finditer(_REQUIREMENT, text):
            allowed = {1, 2}
            for operator, major, minor in re.findall(_CLAUSE, requirement["clauses"]):
                allowed &= _allowed_by(operator, max(int(major), 1), int(minor or 0))
            yield from allowed


def _allowed_by(operator: str, major: int, minor: int) -> set[int]:
    if operator == "!=":
        return {1, 2}
    if operator.startswith(">"):
        return {1, 2} if major < 2 else {2}
    if operator.startswith("<"):
        return {1} if major < 2 or (operator, major, minor) == ("<", 2, 0) else {1, 2}
    return {min(major, 2)}
