"""One project: its root, settings and files."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, MutableMapping
from functools import cached_property
from typing import NamedTuple

from placelint.project.config.config_file import CONFIG_NAMES, Config, read_config
from placelint.project.config.installed_rules import Registry
from placelint.project.config.options import Options
from placelint.project.config.settings import Settings
from placelint.project.errors import UsageError
from placelint.project.files.cache import Cache
from placelint.project.files.disk import folders_up, is_within
from placelint.project.files.documents import is_notebook
from placelint.project.files.file_system import Memory
from placelint.project.files.python_environment import default_environment, open_environment
from placelint.project.index.discovery import Walker, find_root, is_python
from placelint.project.index.imports import ImportGraph, ImportResolver
from placelint.project.index.indexed_files import IndexedFiles
from placelint.project.index.installed_packages import InstalledPackages
from placelint.project.index.mentions import Mentions
from placelint.project.versions.dependency_files import folder_decided_by
from placelint.settings_files import MOST_SETTINGS_BYTES, is_settings_file


class Invocation(NamedTuple):
    """What all the projects of one run share."""

    options: Options
    registry: Registry
    cache: Cache
    memory: Memory
    buffers: Mapping[str, bytes | str]
    reports: MutableMapping[str, object] | None = None  # Kept in memory, for a run that analyses many times.


class Project:
    def __init__(self, root: str, config_path: str | None, targets: list[str], context: Invocation) -> None:
        options, rules = context.options, context.registry.rules
        self.root = root
        self.targets = targets  # The files and folders that the caller named.
        self.context = context
        self.config = (
            Config() if config_path is None else read_config(config_path, root, rules, context.cache)
        )
        if options.respect_gitignore is not None:
            self.config = self.config._replace(respect_gitignore=options.respect_gitignore)
        self.settings = Settings(self.config, options, rules)
        self.workers = options.jobs or _cores()
        self.files = IndexedFiles(root, context.cache, context.memory, context.buffers, self.workers)
        self.resolver = ImportResolver(self.files, self.config.source_roots)
        python = options.python or self.config.python
        self.environment = open_environment(python) if python else default_environment(root)
        self.installed = (
            InstalledPackages(self.environment, self.files, self.resolver) if self.environment else None
        )
        nests = not options.isolated and options.config is None
        self.walker = Walker(self.files, self.config, options.exclude, nests=nests)
        self._readable: dict[str, str | None] = {}  # Many programs ask about the same files.

    @cached_property
    def named(self) -> dict[str, bool]:
        """The files to check, and for each whether it was named by itself and not through a folder."""
        named: dict[str, bool] = {}
        is_all_wanted = False
        is_forced = self.context.options.force_exclude or self.config.force_exclude
        for target in self.targets:
            if is_forced and self.walker.is_excluded(target):
                continue
            if os.path.isdir(target):
                named = dict.fromkeys(self.walker.python_files(target), False) | named
            elif self._may_affect_any_program(target):
                is_all_wanted = True
            else:
                named[target] = True
        if is_all_wanted:  # The cache spares the programs that do not depend on what changed.
            named = dict.fromkeys(self.walker.project_files(), False) | named
        return dict(sorted(named.items()))

    def _may_affect_any_program(self, path: str) -> bool:
        if self.context.options.changed and path not in self.context.buffers:
            return not is_python(path) or os.path.basename(path) == "setup.py"
        return is_settings_file(path)

    @cached_property
    def paths(self) -> list[str]:
        return sorted({*self.named, *self.walker.project_files()})

    @cached_property
    def graph(self) -> ImportGraph:
        return ImportGraph(self.files, self.resolver, self.paths)

    @cached_property
    def mentions(self) -> Mentions:
        return Mentions(self.files, self.paths)

    def readable_file(self, path: str) -> str | None:
        """The real path of a small regular file inside the root that git does not ignore, or else None."""
        if path not in self._readable:
            self._readable[path] = self._find_readable(path)
        return self._readable[path]

    def _find_readable(self, path: str) -> str | None:
        try:
            real = os.path.realpath(path)
            buffer = self.context.buffers.get(real)
            if not is_within(real, self.root) or (buffer is None and not os.path.isfile(real)):
                return None
            size = os.path.getsize(real) if buffer is None else len(buffer)
        except (OSError, ValueError):
            return None
        is_too_large = size > MOST_SETTINGS_BYTES and not is_notebook(real)  # Most of a notebook is outputs.
        return None if is_too_large or self.walker.is_ignored(real) else real

    def within_targets(self, folders: Iterable[str]) -> list[str]:
        return sorted({folder for folder in folders if any(is_within(folder, top) for top in self.targets)})

    def folders_above(self, path: str) -> list[str]:
        folder = os.path.dirname(path)
        return folders_up(folder, self.root) if is_within(folder, self.root) else [folder]


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def real_path(given: str | os.PathLike[str]) -> str:
    try:
        return os.path.realpath(given)
    except ValueError as problem:
        raise UsageError(f"bad path {os.fspath(given)!r}: {problem}") from None


def open_projects(paths: Iterable[str | os.PathLike[str]], context: Invocation) -> list[Project]:
    """Groups the paths by project. A folder with its own configuration is a project of its own."""
    options = context.options
    groups: dict[tuple[str, str | None], list[str]] = {}
    roots: dict[str, tuple[str, str | None]] = {}
    for given in paths:
        path = _target(given, context)
        folder = path if os.path.isdir(path) else os.path.dirname(path)
        if folder not in roots:
            roots[folder] = find_root(folder, isolated=options.isolated or options.config is not None)
        root, config = roots[folder]
        if options.config is not None:
            config = real_path(options.config)
            root = os.path.dirname(config) if is_within(path, os.path.dirname(config)) else root
        groups.setdefault((root, config), []).append(path)
    projects: dict[str, Project] = {}
    while groups:
        # An outer project comes before its inner ones.
        root, config = key = min(groups, key=lambda key: key[0])
        project = projects[root] = Project(root, config, groups.pop(key), context)
        _ = project.named
        for folder in project.within_targets(project.walker.nested_projects):
            groups.setdefault(find_root(folder, isolated=False), []).append(folder)
    return list(projects.values())


def _target(given: str | os.PathLike[str], context: Invocation) -> str:
    """A changed configuration or requirements file stands for all that it applies to."""
    path = real_path(given)
    is_change = context.options.changed  # A deletion is one too.
    if not os.fspath(given) or not (is_change or os.path.lexists(given) or path in context.buffers):
        raise UsageError(f"{os.fspath(given)}: no such file or folder")
    folder, name = os.path.split(path)
    if name in CONFIG_NAMES:
        return folder
    if is_change or name.endswith(".py") or is_settings_file(name):  # `named` says what it stands for.
        return path
    return folder_decided_by(path) or path
