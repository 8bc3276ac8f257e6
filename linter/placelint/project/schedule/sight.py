"""Settles a project's blind spots: by what its files hold, what other jobs saw, and its ignore comments."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property

from placelint.analysis.jobs import Report
from placelint.messages.blind_spots import BLIND_SPOT, BlindSpot, Sight, Suspect
from placelint.messages.suppression import Ignore, read_ignores
from placelint.paths import path_from
from placelint.project.index.outline import Mark
from placelint.project.projects import Project
from placelint.project.results import Program
from placelint.project.schedule.planning import Task

_NOT_ANALYSED = (
    "Nothing here was checked: the file opens no device scope, and no program that was run imports it.",
    "Name a function to start from with `--entry`.",
)
_NO_TENSORFLOW = (
    "Nothing here was checked: no import of TensorFlow was found from this program.",
    "If it imports the project's own package, add the folder that holds that package to `src`.",
)
_NOT_REACHED = (
    "No path reached this scope, so the ops under it were not checked.",
    "Name a call that gets here with `--entry`.",
)


class Lookout:
    def __init__(self, project: Project, reports: Sequence[tuple[Task, Report]]) -> None:
        self._project, self._reports = project, reports
        self._ignores: dict[str, list[Ignore]] = {}
        self._resolved = {scope[:2] for _, report in reports for scope in report.resolved}

    def programs(self) -> dict[Program, Sight]:
        """Profiles that agree on a program's version and needs share one entry. A named test file is one."""
        sights: dict[Program, Sight] = {}
        for task, report in self._reports:
            if task.as_program or task.as_tests:
                program = Program(task.path, report.judged_as[0], report.needs)
                spots = self._shown(self._settled(task, report.suspects))
                other = sights.get(program, Sight(needs_are_certain=True))
                sights[program] = Sight(
                    other.followed or report.followed,
                    tuple(dict.fromkeys((*other.blind_spots, *spots))),
                    other.needs_are_certain and report.needs_are_certain and not spots,
                )
        return sights

    def elsewhere(self) -> tuple[BlindSpot, ...]:
        """Those of the named files that are not programs."""
        return self._shown([*self._in_libraries(), *self._not_analysed()])

    def _in_libraries(self) -> Iterator[BlindSpot]:
        reached = {scope[:2] for _, report in self._reports for scope in report.reached}
        for task, report in self._reports:
            if not task.as_program:
                yield from () if task.as_tests else self._settled(task, report.suspects)
                missed = (scope for scope in report.scopes if scope[:2] not in reached)
                yield from (BlindSpot(scope.path, scope.line, *_NOT_REACHED) for scope in missed)

    def _not_analysed(self) -> Iterator[BlindSpot]:
        project = self._project
        analysed = {
            task.path
            for task, report in self._reports
            if task.as_library or report.followed or report.findings or report.suspects or report.incomplete
        }
        for path, is_named_itself in project.named.items():
            if not is_named_itself or path in analysed or project.files.outline(path).problems:
                continue
            if not analysed.isdisjoint(project.graph.importers([path])):
                continue
            if self._uses_tensorflow(path):
                yield BlindSpot(path, 1, *_NOT_ANALYSED)
            elif self._is_expected_to_use_tensorflow(path):
                yield BlindSpot(path, 1, *_NO_TENSORFLOW)

    def _is_expected_to_use_tensorflow(self, path: str) -> bool:
        """A hook names every changed script, but a user who names just one means it to be checked."""
        project = self._project
        is_the_program = len(project.named) == 1 and project.files.outline(path).marks & Mark.HAS_MAIN_GUARD
        return bool(is_the_program) and any(map(self._uses_tensorflow, project.paths))

    def _settled(self, task: Task, suspects: Iterable[Suspect]) -> Iterator[BlindSpot]:
        """An import that did not resolve may name one of the project's own files."""
        blamed: set[str] = set()
        for suspect in sorted(suspects, key=lambda each: each.only_if_in_project):
            spot, module, only_if_in_project, awaits_a_caller = suspect
            package = module.partition(".")[0]
            if package in blamed or (awaits_a_caller and spot[:2] in self._resolved):
                continue
            if package and self._project.resolver.locate(package, task.search_path):
                if not only_if_in_project:
                    reason = spot.reason.replace("is not in the project", f"was not found in `{package}`")
                    yield spot._replace(reason=reason, help="Import it from the module that defines it.")
                continue
            found = self._files_of(module) if module else None
            if found and (not only_if_in_project or any(map(self._uses_tensorflow, found[1]))):
                blamed.add(package)
                folder = path_from(self._project.root, found[0])
                yield spot._replace(
                    reason=f"The import of `{package}` did not resolve, so `{module}` was not followed.",
                    help=f'Set `src = ["{folder}"]` in the configuration, if that folder is on its path.',
                )
            elif not only_if_in_project:
                has_looked = package and self._project.environment is not None
                advice = f"Install `{package}` in the Python environment, or add its folder to `src`."
                yield spot._replace(help=advice) if has_looked else spot

    @cached_property
    def _by_name(self) -> dict[str, dict[str, list[str]]]:
        """For each name of a module or a package, the folders that hold one, each with its files."""
        index: dict[str, dict[str, list[str]]] = {}
        split = cache(os.path.split)  # Files share most of their folders.
        for path in self._project.paths:
            inner = path.removesuffix(".py")
            while len(inner) >= len(self._project.root):
                inner, name = split(inner)
                if not name:
                    break
                index.setdefault(name, {}).setdefault(inner, []).append(path)
        return index

    def _files_of(self, module: str) -> tuple[str, list[str]] | None:
        """The folder that the module could be imported from, and the files that it would stand for."""
        package, _, rest = module.partition(".")
        member = rest.partition(".")[0]
        for folder, paths in sorted(self._by_name.get(package, {}).items()):
            stem = os.path.join(folder, package)
            inside = [path for path in paths if path.startswith(os.path.join(stem, member))]
            # A file of the same name is often a wrapper of the real package, and then lacks the member.
            own = [path for path in paths if path in (f"{stem}.py", os.path.join(stem, "__init__.py"))]
            files = inside or [
                path for path in own if member in self._project.files.document(path).source.text
            ]
            if files:
                return folder, files
        return None

    def _uses_tensorflow(self, path: str) -> bool:
        return bool(self._project.files.outline(path).marks & Mark.USES_TENSORFLOW)

    def _shown(self, spots: Iterable[BlindSpot]) -> tuple[BlindSpot, ...]:
        return tuple(spot for spot in dict.fromkeys(spots) if not self._is_ignored(spot))

    def _is_ignored(self, spot: BlindSpot) -> bool:
        """A bare `ignore` is for findings, so the comment must name blind spots."""
        if spot.path not in self._ignores:
            self._ignores[spot.path] = read_ignores(self._project.files.document(spot.path).source)
        return any(
            ignore.rule == BLIND_SPOT and (ignore.is_file_wide or ignore.span.line == spot.line)
            for ignore in self._ignores[spot.path]
        )
