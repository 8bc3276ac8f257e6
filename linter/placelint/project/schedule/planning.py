"""Chooses what to analyse, and under which assumptions, from the files' text alone."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

from placelint.analysis.jobs import EntryCall, declares_a_run
from placelint.project.config.setting_values import NamedEntry, read_entry
from placelint.project.config.settings import Profile
from placelint.project.errors import UsageError, unknown_name
from placelint.project.files.documents import is_notebook
from placelint.project.index.imports import ImportPath
from placelint.project.index.outline import Mark
from placelint.project.projects import Project
from placelint.project.versions.finding import Choice, VersionFinder

_TEST_FILE = re.compile(r"test_.*\.py|.*_test\.py")


class Task(NamedTuple):
    """A job, as plain data: with the files' contents, it is all that a report depends on."""

    path: str
    module: str
    search_path: ImportPath
    version: str  # Of TensorFlow, in the form of `placelint.releases`.
    devices: str | None
    arguments: tuple[str, ...]
    as_program: bool
    as_library: bool
    calls: tuple[EntryCall, ...] = ()
    is_surveyed: bool = False
    as_tests: bool = False


class Planner:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._files = project.files
        self.versions = VersionFinder(project.files, project.environment)
        self.version_sources: dict[tuple[str, str], str] = {}  # By file and version.

    def tasks(self) -> dict[Task, list[str]]:
        """Each task, with the names of the profiles that ask for it."""
        project = self._project
        self._files.prepare_outlines(project.named)
        importers = project.graph.importers(project.named)
        entries = self._entries(importers)
        tasks: dict[Task, list[str]] = {}
        for path in sorted({*project.named, *importers, *entries}):
            marks = self._marks(path)
            as_tests = bool(project.named.get(path)) and self._holds_tests(path, marks)
            as_library = as_tests or (path in project.named and bool(marks & Mark.HAS_SCOPE))
            as_program = None in entries.get(path, ()) or self._is_worth_running(path, marks)
            calls = tuple(call for call in entries.get(path, ()) if call is not None)
            is_incidental = as_program and path not in entries and not project.named.get(path)
            if as_library or as_program or calls:
                for run in project.settings.runs(path):
                    task = self.task(path, run)._replace(
                        as_program=as_program,
                        as_library=as_library,
                        calls=calls,
                        is_surveyed=is_incidental and not declares_a_run(run.devices, run.arguments),
                        as_tests=as_tests,
                    )
                    tasks.setdefault(task, []).extend(filter(None, [run.name]))
        return tasks

    def task(self, path: str, run: Profile) -> Task:
        """The task that runs the file as a program."""
        home = self._project.resolver.home(path)
        version, source = self._version(path, run)
        self.version_sources[path, version] = source
        return Task(path, home.module, home.search_path, version, run.devices, run.arguments, True, False)

    def single_task(self, path: str) -> Task:
        """The task that shows one file's placement: under the first profile, with the options' entries."""
        calls = [self._resolve(read_entry(text)) for text in self._project.context.options.entries]
        own = tuple(call for file, call in calls if file == path and call is not None)
        return self.task(path, self._project.settings.runs(path)[0])._replace(calls=own)

    def _marks(self, path: str) -> int:
        return self._files.outline(path).marks

    def _holds_tests(self, path: str, marks: int) -> bool:
        if not marks & Mark.DEFINES_TESTS:
            return False
        imported = (name.partition(".")[0] for name in self._files.outline(path).imports)
        is_test_file = marks & Mark.RUNS_TESTS or _TEST_FILE.fullmatch(os.path.basename(path))
        return bool(is_test_file or {"pytest", "unittest"} & set(imported)) and self._bears_on_placement(path)

    def _is_worth_running(self, path: str, marks: int) -> bool:
        return self._is_program(path, marks) and self._bears_on_placement(path)

    def _is_declared(self, path: str) -> bool:
        return any(declares_a_run(run.devices, run.arguments) for run in self._project.settings.runs(path))

    def _is_program(self, path: str, marks: int) -> bool:
        project = self._project
        if marks & Mark.HAS_MAIN_GUARD:
            return True
        if not marks & Mark.CALLS_AT_TOP_LEVEL:
            return False
        if project.named.get(path) or is_notebook(path) or path.endswith("__main__.py"):
            return True
        if marks & Mark.HAS_TOP_LEVEL_SCOPE:
            return True
        if marks & Mark.RUNS_TESTS:
            return False
        # Most modules call something as they load. Among them, a script is one that nothing imports.
        if project.resolver.home(path).is_in_package:
            may_be_script = marks & (Mark.ACTS_AT_TOP_LEVEL | Mark.HAS_SCOPE) and not path.endswith(
                "__init__.py"
            )
            return bool(may_be_script) and not project.graph.is_imported(path)
        return bool(marks & Mark.ACTS_AT_TOP_LEVEL) or not project.graph.is_imported(path)

    def _bears_on_placement(self, path: str) -> bool:
        is_named = self._project.named.get(path)
        if self._marks(path) & Mark.IMPORTS_BY_NAME and is_named:
            return True
        # On a GPU, a program can fail without naming a device.
        is_wanted = is_named or self._is_declared(path)
        wanted = Mark.USES_TENSORFLOW | (0 if is_wanted else Mark.BEARS_ON_PLACEMENT)
        seen = 0
        for file in self._project.graph.closure(path):
            seen |= self._marks(file)
            if not seen & Mark.USES_TENSORFLOW and self._imports_installed_tensorflow(file):
                seen |= Mark.USES_TENSORFLOW
            if seen & Mark.HAS_SCOPE or seen & wanted == wanted:
                return True
        return bool(seen & Mark.IMPORTS_BY_NAME) and self._has_any_scope()

    def _imports_installed_tensorflow(self, path: str) -> bool:
        """A program may leave all its TensorFlow to an installed package."""
        installed = self._project.installed
        packages = {name.partition(".")[0] for name in self._files.outline(path).imports} - {""}
        return installed is not None and any(map(installed.uses_tensorflow, sorted(packages)))

    def _has_any_scope(self) -> bool:
        return any(self._marks(path) & Mark.HAS_SCOPE for path in self._project.paths)

    def _version(self, path: str, run: Profile) -> Choice:
        project = self._project
        if run.tensorflow is None:
            return self.versions.choose(path, project.folders_above(path), project.graph)
        is_option = project.context.options.tensorflow is not None
        return Choice(run.tensorflow, "--tensorflow" if is_option else "the configuration")

    def _entries(self, importers: set[str]) -> dict[str, list[EntryCall | None]]:
        """The options' entries, and the configured ones that the named files can affect."""
        project = self._project
        configured = map(self._resolve, project.config.entries)
        chosen = [(path, call) for path, call in configured if path in project.named or path in importers]
        chosen += [self._resolve(read_entry(text)) for text in project.context.options.entries]
        entries: dict[str, list[EntryCall | None]] = {}
        for path, call in chosen:
            entries.setdefault(path, []).append(call)
        return entries

    def _resolve(self, entry: NamedEntry) -> tuple[str, EntryCall | None]:
        path = self._entry_file(entry.module)
        if path is None:
            modules = (self._project.resolver.home(path).module for path in self._project.paths)
            raise UsageError(f"entry `{entry.text}`: {unknown_name('module', entry.module, modules)}")
        text = self._files.document(path).source.text
        name = entry.call.function.partition(".")[0] if entry.call else ""
        if name and not re.search(rf"\b(?:(?:def|class|import|as) +{name}\b|{name} *=)|import \*", text):
            defined = re.findall(r"(?m)^(?:def|class) +(\w+)", text)
            raise UsageError(f"entry `{entry.text}`: {unknown_name('function', name, defined)}")
        return path, entry.call

    def _entry_file(self, module: str) -> str | None:
        project = self._project
        if module.endswith((".py", ".ipynb")) or "/" in module:
            paths = (os.path.join(folder, module) for folder in (project.root, os.getcwd()))
            return next((os.path.realpath(path) for path in paths if os.path.isfile(path)), None)
        for path in project.named:
            if project.resolver.home(path).module == module:
                return path
        location = project.resolver.locate(module, project.resolver.from_root)
        return location.path if location else None
