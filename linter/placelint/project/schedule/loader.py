"""The project as one job sees it. Every answer is recorded, since the job's report depends on them."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, TypeAlias

from placelint.project.files.disk import is_within
from placelint.project.index.imports import Location
from placelint.project.index.mentions import Holders
from placelint.project.projects import Project
from placelint.project.schedule.planning import Task
from placelint.source import HOLE

if TYPE_CHECKING:
    from placelint.interpreter.evaluate.modules import Found
    from placelint.syntax.unit import Unit

# The kind of question, its argument and its answer.
Observation: TypeAlias = tuple[str, str, Hashable]


class ProjectLoader:
    def __init__(self, project: Project, task: Task) -> None:
        self._project = project
        self._path = task.path
        self._search_path = task.search_path
        self._found: dict[str, Found] = {}
        self._installed: set[str] = set()  # The installed packages that are being followed.
        self._observations: dict[Observation, None] = {}
        self.holders: dict[str, Holders] = {}

    @property
    def observations(self) -> tuple[Observation, ...]:
        return tuple(self._observations)

    def find(self, name: str) -> Found | None:
        from placelint.interpreter.evaluate.modules import Found

        location = self._locate(name)
        self._observations["module", name, location and tuple(location)] = None
        if location is None:
            return None
        if location.path is None:
            return Found(None, is_package=True)
        found, package, installed = self.load(location.path), name.partition(".")[0], self._project.installed
        if found.unit and installed and package in self._installed and installed.holds(location.path):
            found.unit.source.installed_in = package
        return found

    def follow_installed(self, package: str) -> bool:
        """Whether the package is installed and uses TensorFlow. If so, `find` now finds its modules."""
        installed = self._project.installed
        is_followed = installed is not None and installed.uses_tensorflow(package)
        self._observations["installed", package, is_followed] = None
        if is_followed:
            self._installed.add(package)
        return is_followed

    def load(self, path: str) -> Found:
        from placelint.interpreter.evaluate.modules import Found

        if path not in self._found:
            files = self._project.files
            unit = files.unit(path)
            unit.source.installed_in = (
                None  # Units outlive a job, and another's library may be this one's own.
            )
            self._found[path] = Found(unit, os.path.basename(path) == "__init__.py")
            self._observations["file", path, files.document(path).digest] = None
        return self._found[path]

    def read(self, path: str) -> Unit | None:
        real = self._project.readable_file(path)
        self._observations["readable", path, real] = None
        if real is None:
            return None
        unit = self.load(real).unit
        return None if self._project.files.document(real).problem else unit

    def starting_folders(self) -> list[str]:
        return self._project.folders_above(self._path)

    def folder_entries(self, folder: str) -> tuple[tuple[str, ...], tuple[str, ...]] | None:
        """The files and the folders in a folder that holds some of the project's code."""
        entries = None
        real = (
            next(filter(self._is_code_folder, self._readings(folder)), None) if folder.strip(HOLE) else None
        )
        if real is not None:
            files, folders = self._project.files.listing(real)
            if any(name.endswith(".py") for name in files):
                entries = tuple(sorted(files)), tuple(sorted(folders.keys() - {"__pycache__"}))
        self._observations["folder", folder, entries] = None
        return entries

    def acting_modules(self, path: str) -> tuple[str, ...] | None:
        """Those that importing the file reaches and that act on import. None if some have no sure name."""
        files, resolver = self._project.graph.acting_files(path), self._project.resolver
        names = tuple(resolver.home(file).module for file in files)
        are_sure = all(
            (self._locate(name) or Location(None)).path == file
            for name, file in zip(names, files, strict=True)
        )
        self._observations["acting", path, names if are_sure else None] = None
        return names if are_sure else None

    def is_mentioned(self, name: str) -> bool:
        self.holders[name] = self._project.mentions.holders(name)
        is_mentioned = any(path != self._path for path in self.holders[name])
        self._observations["mention", name, is_mentioned] = None
        return is_mentioned

    def add_path(self, text: str) -> None:
        """Follows a change to `sys.path`, if it names a folder of the project."""
        self._observations["path", text, self._add_path(text)] = None

    def still_holds(self, observations: Iterable[Observation]) -> bool:
        """Asks the recorded questions again, in order, and tells if every answer is the same."""
        return all(self._answer(kind, question) == answer for kind, question, answer in observations)

    def _answer(self, kind: str, question: str) -> object:
        if kind == "module":
            return self._locate(question)
        if kind == "readable":
            return self._project.readable_file(question)
        if kind == "installed":
            return self.follow_installed(question)
        if kind == "folder":
            return self.folder_entries(question)
        if kind == "acting":
            return self.acting_modules(question)
        if kind == "file":
            return self._project.files.digest(question)
        return self.is_mentioned(question) if kind == "mention" else self._add_path(question)

    def _locate(self, name: str) -> Location | None:
        if self._project.installed and name.partition(".")[0] in self._installed:
            return self._project.installed.locate(name)
        return self._project.resolver.locate(name, self._search_path)

    def _add_path(self, text: str) -> str | None:
        folder = next(filter(self._is_project_folder, self._readings(text)), None)
        if folder is not None and folder not in self._search_path.guessed:
            self._search_path = self._search_path._replace(guessed=(folder, *self._search_path.guessed))
        return folder

    def _readings(self, text: str) -> Iterable[str]:
        """A relative path starts from the script's folder or the root, and an unknown one from any above."""
        if "\0" not in text:
            tail = text.rpartition(HOLE)[2].lstrip("/\\") if HOLE in text else text
            above = self._project.folders_above(self._path)
            for start in above if HOLE in text else (above[0], self._project.root):
                yield os.path.realpath(os.path.join(start, tail.replace("\\", "/")))

    def _is_code_folder(self, folder: str) -> bool:
        """The project's, or one in an installed package that is being followed."""
        packages = filter(None, map(self._locate, self._installed))
        is_installed = any(is_within(folder, top) for package in packages for top in package.folders)
        return is_installed or self._is_project_folder(folder)

    def _is_project_folder(self, folder: str) -> bool:
        return is_within(folder, self._project.root) and os.path.isdir(folder)
