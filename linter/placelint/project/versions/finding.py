"""Chooses each file's TensorFlow: from the environment, then lock files, declarations and the API in use."""

from __future__ import annotations

import os
import re
from functools import cached_property
from typing import NamedTuple

from placelint.project.files.cache import key_for
from placelint.project.files.file_system import settled_status
from placelint.project.files.python_environment import PythonEnvironment
from placelint.project.index.imports import ImportGraph
from placelint.project.index.indexed_files import IndexedFiles
from placelint.project.index.outline import Mark
from placelint.project.versions.allowed import DISTRIBUTIONS, FAR_FUTURE, MINORS, Allowed, narrowed
from placelint.project.versions.dependency_files import DependencyFiles, Pin, all_of
from placelint.releases import KERAS_3, NEWEST, UNDECIDED, minor_of, stated_release
from placelint.source import NotebookSource

_RECORD_OF_INSTALL = re.compile(r"(?i)(?:\w+_)?(?:tensorflow|tf_nightly).*-info")
_VERSION_1: Allowed = {minor: "" for minor in MINORS if minor < (2, 0)}
_VERSION_2: Allowed = {minor: "" for minor in MINORS if minor >= (2, 0)}
_WITH_KERAS_2: Allowed = {minor: "" for minor in _VERSION_2 if minor < KERAS_3}
_WITH_KERAS_3: Allowed = {minor: "" for minor in _VERSION_2 if minor >= KERAS_3}
_LAST_WITH_EARLY_KERAS = (
    (Mark.NEEDS_KERAS_2_3 | Mark.NEEDS_KERAS_2_4, (2, 4)),
    (Mark.NEEDS_KERAS_2_10, (2, 10)),
)


class Choice(NamedTuple):
    version: str  # In the form of `placelint.releases`.
    source: str  # Where it came from, in words.


class VersionFinder:
    def __init__(self, files: IndexedFiles, environment: PythonEnvironment | None) -> None:
        self._files = files
        self._environment = environment
        self._dependencies = DependencyFiles(files)
        self._pins: dict[str, Pin] = {}

    @property
    def problems(self) -> dict[str, str]:
        """The files that were passed over so far, each with the reason."""
        return self._dependencies.problems

    def choose(self, path: str, folders_above: list[str], graph: ImportGraph) -> Choice:
        """The newest release that the project allows and that the code can run on."""
        pin = self._pin(folders_above)
        if self._marks(path) & Mark.MAY_INSTALL_TENSORFLOW:
            pin = all_of(self._own_pin(path), pin)
        if self._marks(path) & Mark.NEEDS_VERSION_1 and _VERSION_1.keys().isdisjoint(pin.allowed):
            return Choice("1.15", "the API in use")
        needed = {} if len(pin.allowed) == 1 else self._needed(path, graph, pin)
        allowed = narrowed(pin.allowed, needed)
        if not allowed:
            return Choice(UNDECIDED, "")
        minor = max(allowed)
        is_pinned = minor == max(pin.allowed, default=None)
        source = self._files.shown(pin.path) if pin.path else "the Python environment"
        return Choice(
            NEWEST if minor == FAR_FUTURE else allowed[minor] or f"{minor[0]}.{minor[1]}",
            source if is_pinned else "the API in use",
        )

    def _own_pin(self, notebook: str) -> Pin:
        from placelint.project.versions.notebook_installs import installed_by

        source = self._files.document(notebook).source
        return Pin(installed_by(source) if isinstance(source, NotebookSource) else {}, notebook)

    def _pin(self, folders: list[str]) -> Pin:
        """The nearest folder that says anything decides, and a lock further up may narrow that."""
        if self._installed:
            return Pin({minor_of(self._installed): self._installed})
        if folders[0] not in self._pins:
            pin = Pin({})
            for depth, folder in enumerate(folders):
                locked = self._dependencies.locked(folder)
                pin = (
                    all_of(pin, locked)
                    if pin.allowed or locked.allowed
                    else self._dependencies.declared(folder)
                )
                is_only_1 = pin.allowed and max(pin.allowed) < (2, 0)
                if is_only_1 and self._is_installed_apart(folders[:depth]):
                    pin = Pin({})
            self._pins[folders[0]] = pin
        return self._pins[folders[0]]

    def _is_installed_apart(self, folders: list[str]) -> bool:
        """A port to TensorFlow 2 inside an old project often asks for a bare `tensorflow` of its own."""
        files = self._dependencies
        return any(files.names_tensorflow(each) for each in folders) and not any(
            files.locked(each).allowed or files.declared(each).allowed for each in folders
        )

    @cached_property
    def _installed(self) -> str:
        environment = self._environment
        if environment is None:
            return ""
        records = [
            os.path.join(folder, name)
            for folder in environment.import_path
            for names in self._files.listing(folder)
            for name in sorted(filter(_RECORD_OF_INSTALL.fullmatch, names))
        ]

        def read() -> str:
            versions = filter(None, map(environment.version_of, DISTRIBUTIONS))
            return next(filter(None, map(stated_release, versions)), "")

        statuses = [settled_status(path) for path in records]
        if not records or not all(statuses):
            return read() if records else ""
        return self._files.cache.remember(key_for("installed TensorFlow", records, statuses), read)

    def _marks(self, path: str) -> int:
        return self._files.outline(path).marks

    def _needed(self, path: str, graph: ImportGraph, pin: Pin) -> Allowed:
        """What the code can run on, by the signs in the file and its imports. Empty if none decides."""
        may_be_1 = not pin.allowed or min(pin.allowed) < (2, 0)
        seen = 0
        for file in graph.closure(path):
            seen |= self._marks(file)
            if may_be_1 and seen & Mark.NEEDS_VERSION_1:
                return _VERSION_1
            may_be_1 = may_be_1 and not seen & (Mark.NEEDS_VERSION_2 | Mark.NEEDS_KERAS_3)
            if not may_be_1 and seen & (Mark.NEEDS_KERAS_3 | Mark.ASKS_FOR_TF_KERAS):
                break
        borrows = seen & Mark.BORROWS_VERSION_1_NAMES and seen & Mark.IMPORTS_PLAINLY
        if may_be_1 and borrows and not seen & Mark.IMPORTS_COMPAT:
            return _VERSION_1
        # What is imported by a computed name could be any of the project's files.
        if may_be_1 and seen & Mark.IMPORTS_BY_NAME and graph.is_mostly_for_version_1:
            return _VERSION_1
        if seen & Mark.NEEDS_KERAS_3:
            return _WITH_KERAS_3
        if not seen & Mark.NEEDS_KERAS_2 or seen & Mark.ASKS_FOR_TF_KERAS:
            return {}
        if may_be_1 and seen & Mark.NEEDS_KERAS_2_3:
            return _VERSION_1  # No later version that is modelled runs that Keras.
        for mark, last in _LAST_WITH_EARLY_KERAS:
            early = {minor: "" for minor in _WITH_KERAS_2 if minor <= last}
            if seen & mark and (not pin.allowed or early.keys() & pin.allowed):
                return early
        return _WITH_KERAS_2
