"""Which TensorFlow a check judged by, in words."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from placelint.output.terminal import Style, counted, printable
from placelint.project.results import Result, VersionUse
from placelint.releases import NEWEST, UNDECIDED, minor_of

_MOST_FILES_NAMED = 3


def version_lines(result: Result, style: Style) -> Iterator[str]:
    """Says when other versions stood for the one in use, and with `--verbose` where each came from."""
    if not style.verbose:
        stood_for = {use.stated: _judges(use) for use in result.versions if _is_stood_for(use)}
        yield from (f"TensorFlow {stated} was judged as {judges}." for stated, judges in stood_for.items())
        return
    for version, uses in groupby(result.versions, _described):
        paths = [result.sources.place(use.path, 1).path for use in uses]
        files = ", ".join(paths) if len(paths) <= _MOST_FILES_NAMED else counted(len(paths), "file")
        yield f"{style.paint('version:', 'faint')} {printable(f'{files}: {version}')}"


def _is_stood_for(use: VersionUse) -> bool:
    return use.stated not in (NEWEST, UNDECIDED) and minor_of(use.stated) != minor_of(use.judged_as[0])


def _judges(use: VersionUse) -> str:
    return " and ".join(sorted(use.judged_as, key=minor_of))


def _described(use: VersionUse) -> str:
    if use.stated == UNDECIDED:
        return f"nothing names a TensorFlow, judged as {_judges(use)}"
    version = "the newest TensorFlow" if use.stated == NEWEST else f"TensorFlow {use.stated}"
    judges = "" if use.judged_as == (use.stated,) else f", judged as {_judges(use)}"
    return f"{version} (from {use.source}){judges}"
