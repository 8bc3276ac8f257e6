"""Checking and placing from Python. The command line and the editor server both come through here."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, TypeAlias, Unpack

from placelint.messages.blind_spots import BlindSpot, Followed, Sight
from placelint.messages.findings import Finding, Fix, Omission, Span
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

    from placelint.project.fixes.applying import Fixed
    from placelint.project.fixes.drafts import Draft
    from placelint.trace import Trace

__all__ = [
    "BlindSpot",
    "Coverage",
    "Finding",
    "Fix",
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
        with_fixes: bool = False,
    ) -> Result:
        """`progress(done, total)` is called between files. To cancel the check, raise an exception in it.

        `with_fixes` fills in each finding's `fixes`, which takes further analyses.
        """
        if not with_fixes:
            return check_projects(self._open(_listed(paths), buffers), progress)
        from placelint.project.fixes.applying import checked_with_fixes

        return checked_with_fixes(self._draft(paths, buffers), progress)

    def fixes(
        self, finding: Finding, paths: PathName | Iterable[PathName] = ".", *, buffers: Buffers | None = None
    ) -> tuple[Fix, ...]:
        """The proved fixes for one of the findings that `check` gives for these paths and buffers."""
        from placelint.project.fixes.proving import Prover

        return Prover(self._draft(paths, buffers)).fixes(finding) if finding.proposals else ()

    def fix(
        self,
        paths: PathName | Iterable[PathName] = ".",
        *,
        buffers: Buffers | None = None,
        progress: Progress | None = None,
        unsafe: bool = False,
        only_buffers: bool = False,
    ) -> Fixed:
        """Makes every proved fix in memory, and checks the result. It writes nothing."""
        from placelint.project.fixes.applying import fix_all

        return fix_all(self._draft(paths, buffers, only_buffers), progress, unsafe=unsafe)

    def place(self, path: PathName, *, buffers: Buffers | None = None) -> Placed:
        """Runs one file as a program, along one path, on the first hardware that is configured for it."""
        return place_file(self._open([path], buffers)[0], real_path(path))

    def trace(self, path: PathName, *, buffers: Buffers | None = None) -> Trace:
        return self.place(path, buffers=buffers).trace

    def _open(self, paths: list[PathName], buffers: Buffers | None) -> list[Project]:
        return open_projects(paths, self._invocation(buffers))

    def _draft(
        self, paths: PathName | Iterable[PathName], buffers: Buffers | None, only_buffers: bool = False
    ) -> Draft:
        from placelint.project.fixes.drafts import Draft

        return Draft(
            [os.fspath(path) for path in _listed(paths)],
            self._invocation(buffers),
            edits_only_buffers=only_buffers,
        )

    def _invocation(self, buffers: Buffers | None) -> Invocation:
        texts = {real_path(path): text for path, text in (buffers or {}).items()}
        return Invocation(self.options, self._registry, self._cache, self._memory, texts)


def _listed(paths: PathName | Iterable[PathName]) -> list[PathName]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths) or ["."]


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
