"""Which TensorFlow a folder's requirement files ask for."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from placelint.project.files.cache import Cache, key_for
from placelint.project.files.disk import read_text_if_any

_FILE_NAME = re.compile(
    r"(?:.*requirements|constraints).*\.(?:txt|in)|(?:environment|conda).*\.ya?ml"
    r"|pyproject\.toml|setup\.py|setup\.cfg|Pipfile"
)
# An operator, a release, what follows its numbers, and conda's build string.
_CLAUSE = r"(===?|~=|<=?|>=?|!=|\^|~|=)?[ \t]*+(\d{1,4}(?:\.\d{1,4}){0,2})([\w.*+]*+)(?:=\w++)?"
# As pip and conda write it, or as the key of a Poetry or Pipfile table.
_REQUIREMENT = (
    r"(?im)^[^#\n]*?(?<![\w/.-])(?<!\w-)tensorflow(?:[-_](?:gpu|cpu|rocm|macos|base))?(?:\[[\w, -]*+\])?"
    r"""(?:["']?[ \t]*+=[ \t]*+(?:\{[^}\n]*?version[ \t]*+=[ \t]*+)?["']"""
    r"""|[ \t]*+\(?(?=[=<>~!])|[ \t]++(?=\d+\.))"""
    rf"(?P<clauses>(?:{_CLAUSE}[ \t]*+,?[ \t]*+)++)"
)
# Tried against a requirement, with the releases that it names, to see which major versions it allows.
_RELEASES = [
    f"{major}.{minor}.{patch}"
    for major, minors in ((1, 16), (2, 40))
    for minor in range(minors)
    for patch in (0, 5)
]


def is_requirements_file(name: str) -> bool:
    return _FILE_NAME.fullmatch(name) is not None


def required_majors(folder: str, names: list[str], cache: Cache) -> set[int]:
    """The major versions that the folder's files allow, or none if they do not say."""
    paths = [os.path.join(folder, name) for name in names if is_requirements_file(name)]
    if "requirements" in names:
        with suppress(OSError), os.scandir(os.path.join(folder, "requirements")) as entries:
            paths += [entry.path for entry in entries if entry.name.endswith((".txt", ".in"))]
    texts = [text for text in map(read_text_if_any, paths) if "tensorflow" in text.lower()]
    if not texts:
        return set()
    return cache.remember(key_for("requirements", texts), lambda: set(_majors_in("\n".join(texts))))


def _majors_in(text: str) -> Iterator[int]:
    from packaging.specifiers import SpecifierSet

    for requirement in re.finditer(_REQUIREMENT, text):
        clauses = re.findall(_CLAUSE, requirement["clauses"])
        specifiers = SpecifierSet(",".join(_as_specifier(*clause) for clause in clauses))
        for release in specifiers.filter([*_RELEASES, *(release for _, release, _ in clauses)]):
            yield 1 if int(release.partition(".")[0]) < 2 else 2


def _as_specifier(operator: str, release: str, rest: str) -> str:
    """One clause in pip's syntax, from that or Poetry's or conda's. A pre-release counts as its release."""
    if operator == "!=":
        return f"!={release}.*" if rest == ".*" else f"!={release}"
    if operator.startswith(("<", ">")):
        return operator + release
    if operator in ("^", "~", "~="):
        return f">={release},=={release.partition('.')[0]}.*"
    return f"=={release}.*"
