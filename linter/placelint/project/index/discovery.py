"""Finds a project's root and its Python files."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import Final

from placelint.project.config.config_file import Config, config_file_in
from placelint.project.files.disk import folders_up, is_within, read_text_if_any
from placelint.project.files.file_system import Files
from placelint.project.files.path_patterns import Patterns

DEFAULT_EXCLUSIONS: Final = (
    *(".*/", "__pycache__/", "__pypackages__/", "*.egg-info/", "_build/", "/build/", "dist/", "bazel-*/"),
    *("buck-out/", "node_modules/", "site-packages/", "venv/", "._*", ".#*"),
)
_EXTENSIONS = (".py", ".pyw", ".ipynb")
_REPOSITORY_MARKS = (".git", ".hg")
_PACKAGING_MARKS = (
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "requirements.txt",
    "Pipfile",
    "environment.yml",
)


def find_root(path: str, *, isolated: bool) -> tuple[str, str | None]:
    """The root of the project that holds a file or folder, and its configuration file."""
    start = path if os.path.isdir(path) else os.path.dirname(path)
    shared = _shared_folders()
    packaged = None
    for folder in folders_up(start):
        if not isolated and (config := config_file_in(folder)):
            return folder, config
        if folder not in shared:
            if _has_any(folder, _REPOSITORY_MARKS):
                return folder, None
            if (
                packaged is None
                and _has_any(folder, _PACKAGING_MARKS)
                and not _has_any(folder, ["__init__.py"])
            ):
                packaged = folder
    if packaged is not None:
        return packaged, None
    if is_within(start, os.getcwd()) and os.getcwd() not in shared:
        start = os.getcwd()
    while _has_any(os.path.dirname(start), ["__init__.py"]) and start != os.path.dirname(start):
        start = os.path.dirname(start)
    return start, None


def is_python(path: str) -> bool:
    """Whether the file exists and holds Python, by its suffix or its `#!` line."""
    if path.lower().endswith(_EXTENSIONS):
        return os.path.isfile(path)
    return not os.path.splitext(path)[1] and bool(re.match(r"#!.*python", read_text_if_any(path)))


def _shared_folders() -> set[str]:
    """Folders that hold unrelated things, and are too large to take for a project."""
    temporary = [os.environ.get(name, "/tmp") for name in ("TMPDIR", "TEMP")]
    folders = (os.path.realpath(folder) for folder in (os.path.expanduser("~"), "/tmp", *temporary))
    return {parent for folder in folders for parent in folders_up(folder)}


def _has_any(folder: str, names: Sequence[str]) -> bool:
    return any(os.path.exists(os.path.join(folder, name)) for name in names)


class Walker:
    """Lists Python files. It follows no link to a folder, so it cannot loop."""

    def __init__(self, files: Files, config: Config, more_exclusions: Sequence[str], *, nests: bool) -> None:
        self._files = files
        self._respects_gitignore = config.respect_gitignore
        self._nests = nests
        exclusions = DEFAULT_EXCLUSIONS if config.exclude is None else config.exclude
        self._exclusions = Patterns(
            files.root, [*exclusions, *config.extend_exclude, *more_exclusions], files.cache
        )
        self._walked: dict[str, list[str]] = {}
        self._ignores: dict[str, tuple[Patterns, ...]] = {}  # Those in force in each folder, nearest first.
        self.nested_projects: list[str] = []  # Folders with their own configuration; they are not entered.
        self.unreadable_folders: list[str] = []

    def is_excluded(self, path: str) -> bool:
        return self._exclusions.covers(path, is_folder=os.path.isdir(path))

    def is_ignored(self, path: str) -> bool:
        """Whether git ignores the file, or a folder that holds it."""
        if not self._respects_gitignore:
            return False
        root = self._files.root
        if root not in self._ignores:
            self._ignores[root] = (self._read_ignores(root, ".gitignore"), *self._ignores_above(root))
        for entry in reversed(folders_up(path, root)[:-1]):
            ignores = self._ignores[os.path.dirname(entry)]
            verdicts = (patterns.verdict(entry, is_folder=entry != path) for patterns in ignores)
            if os.path.basename(entry) == ".git" or next((v for v in verdicts if v is not None), False):
                return True
            if entry != path and entry not in self._ignores:
                self._ignores[entry] = (self._read_ignores(entry, ".gitignore"), *ignores)
        return False

    def python_files(self, top: str) -> list[str]:
        """What is excluded or ignored below `top` is left out, but `top` itself never is."""
        if top not in self._walked:
            self._walked[top] = self._walk(top)
        return self._walked[top]

    def project_files(self) -> list[str]:
        root = self._files.root
        if root in _shared_folders() and root not in self._walked and config_file_in(root) is None:
            return sorted(
                path for name, path in self._files.listing(root).files.items() if name.endswith(".py")
            )
        return self.python_files(root)

    def _walk(self, top: str) -> list[str]:
        found: set[str] = set()
        waiting = [(top, self._ignores_above(top))]
        while waiting:
            folder, ignores = waiting.pop()
            files, folders = self._files.listing(folder)
            if not files and not folders and not os.access(folder, os.R_OK):
                self.unreadable_folders.append(folder)
            if folder != top and ("pyvenv.cfg" in files or "conda-meta" in folders):
                continue
            if folder not in (top, self._files.root) and self._nests and config_file_in(folder, files):
                self.nested_projects.append(folder)
                continue
            if self._respects_gitignore and ".gitignore" in files:
                ignores = (self._read_ignores(folder, ".gitignore"), *ignores)
            prefix = os.path.join(folder, "")
            for name, real in files.items():
                if name.lower().endswith(_EXTENSIONS) and self._is_wanted(prefix + name, False, ignores):
                    found.add(real)
            for name, real in folders.items():
                if real == prefix + name and name != ".git" and self._is_wanted(real, True, ignores):
                    waiting.append((real, ignores))
        return sorted(found)

    def _is_wanted(self, path: str, is_folder: bool, ignores: Sequence[Patterns]) -> bool:
        for patterns in (self._exclusions, *ignores):
            verdict = patterns.verdict(path, is_folder=is_folder)
            if verdict is not None:
                return not verdict
        return True

    def _ignores_above(self, top: str) -> tuple[Patterns, ...]:
        """The ignore files between a folder and the top of its repository, nearest first."""
        folders = folders_up(top)
        repository = next((folder for folder in folders if _has_any(folder, [".git"])), self._files.root)
        if not self._respects_gitignore or repository not in folders:
            return ()
        ignores = [
            self._read_ignores(folder, ".gitignore") for folder in folders[1 : folders.index(repository) + 1]
        ]
        ignores.append(self._read_ignores(repository, ".git/info/exclude"))
        # Someone who names an ignored folder wants to see what is in it.
        return tuple(patterns for patterns in ignores if not patterns.covers(top, is_folder=True))

    def _read_ignores(self, folder: str, name: str) -> Patterns:
        return Patterns(folder, read_text_if_any(os.path.join(folder, name)).split("\n"), self._files.cache)
