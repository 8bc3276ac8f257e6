"""Checking and placing from Python. The command line and the editor server both come through here."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, TypeAlias, Unpack

from placelint.messages.blind_spots import BlindSpot, Followed, Sight
from placelint.messages.findings import Finding, Omission, Span
from placelint.project.config.installed_rules import RuleInfo, registry
from placelint.project.config.options import OptionKeywords, Options
from placelint.project.errors import UsageError
from placelint.project.files.cache import Cache, default_folder
from placelint.project.files.file_system import Memory
from placelint.project.projects import Invocation, Project, open_projects, real_path
from placelint.project.results import Coverage, Result
from placelint.project.schedule.checking import check_projects
from placelint.project.schedule.placing import Graph, Op, Placed, place_file
from placelint.project.schedule.running import Progress

if TYPE_CHECKING:
    from pathlib import Path

    from placelint.trace import Trace

__all__ = [
    "BlindSpot",
    "Coverage",
    "Finding",
    "Followed",
    "Graph",
    "Omission",
    "Op",
    "Options",
    "Placed",
    "Result",
    "Sight",
    "Span",
    "UsageError",
    "Workspace",
    "check",
    "place",
]

PathName: TypeAlias = str | os.PathLike[str]
# By path: what to use in place of the file's content.
Buffers: TypeAlias = "Mapping[str, str | bytes] | Mapping[Path, str | bytes] | Mapping[PathName, str | bytes]"


class Workspace:
    """Keeps parsed files, up to a bound, between calls. Each call looks afresh at files and settings.

    Use it from one thread at a time. Every method raises UsageError for a bad option, setting or path.
    """

    def __init__(self, options: Options | None = None) -> None:
        self.options = options or Options()
        folder = self.options.cache_dir or default_folder()
        self._cache = Cache(folder if self.options.cache else None)
        self._memory = Memory()
        self._registry = registry(self._cache)
        self._cache.prune()

    @property
    def rules(self) -> Mapping[str, RuleInfo]:
        return self._registry.rules

    def check(
        self,
        paths: PathName | Iterable[PathName] = ".",
        *,
        buffers: Buffers | None = None,
        progress: Progress | None = None,
    ) -> Result:
        """`progress(done, total)` is called between files. To cancel the check, raise an exception in it."""
        listed = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
        return check_projects(self._open(listed or ["."], buffers), progress)

    def place(self, path: PathName, *, buffers: Buffers | None = None) -> Placed:
        """Runs one file as a program, along one path, on the first hardware that is configured for it."""
        return place_file(self._open([path], buffers)[0], real_path(path))

    def trace(self, path: PathName, *, buffers: Buffers | None = None) -> Trace:
        return self.place(path, buffers=buffers).trace

    def _open(self, paths: list[PathName], buffers: Buffers | None) -> list[Project]:
        texts = {real_path(path): text for path, text in (buffers or {}).items()}
        return open_projects(
            paths, Invocation(self.options, self._registry, self._cache, self._memory, texts)
        )


def check(paths: PathName | Iterable[PathName] = ".", **options: Unpack[OptionKeywords]) -> Result:
    """As `placelint check`. The keywords are the fields of `Options`."""
    return Workspace(Options(**options)).check(paths)


def place(path: PathName, **options: Unpack[OptionKeywords]) -> Placed:
    """As `placelint place`. The keywords are the fields of `Options`."""
    return Workspace(Options(**options)).place(path)


def write_baseline(result: Result, path: PathName) -> None:
    """Accepts all of a result's findings."""
    from placelint.project import baselines

    baselines.write_baseline(result.findings, real_path(path), result.sources)
