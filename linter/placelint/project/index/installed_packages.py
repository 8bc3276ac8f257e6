"""Where imports lead in the project's Python environment, and which packages there use TensorFlow."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from itertools import islice

from placelint.project.files.cache import key_for
from placelint.project.files.disk import is_within, read_text_if_any
from placelint.project.files.file_system import Files, settled_status
from placelint.project.files.python_environment import PythonEnvironment
from placelint.project.index.imports import ImportResolver, Location

# An import inside a function or a `try` is how a package offers optional support, so it does not count.
_IMPORTS_TENSORFLOW = re.compile(r"(?m)^(?:import|from) +(?:tensorflow\w*|keras|tf_keras|tf_slim)\b")
_MOST_FILES_TO_SAMPLE = 200


class InstalledPackages:
    def __init__(self, environment: PythonEnvironment, files: Files, resolver: ImportResolver) -> None:
        self._environment = environment
        self._files = files
        self._resolver = resolver
        self._uses_tensorflow: dict[str, bool] = {}

    def locate(self, name: str) -> Location | None:
        package, _, last = name.rpartition(".")
        parent = self.locate(package) if package else Location(None, self._environment.import_path)
        found = parent and self._resolver.child(parent.folders, last)
        if found is None and name in self._environment.editable_packages:
            folder, last = os.path.split(self._environment.editable_packages[name])
            return self._resolver.child((folder,), last)
        return found

    def holds(self, path: str) -> bool:
        """Whether a file that `locate` found is a library's. An editable install may be the project's own."""
        root = self._files.root
        return not is_within(path, root) or any(
            is_within(path, site) and not is_within(root, site) for site in self._environment.site_folders
        )

    def uses_tensorflow(self, package: str) -> bool:
        """Whether a top-level package is installed, and imports TensorFlow in one of its outermost files."""
        if package not in self._uses_tensorflow:
            paths = list(islice(self._outermost_files(package), _MOST_FILES_TO_SAMPLE))
            statuses = [settled_status(path) for path in paths]

            def search() -> bool:
                return any(_IMPORTS_TENSORFLOW.search(read_text_if_any(path)) for path in paths)

            self._uses_tensorflow[package] = (
                self._files.cache.remember(key_for("uses TensorFlow", paths, statuses), search)
                if paths and all(statuses)
                else search()
            )
        return self._uses_tensorflow[package]

    def _outermost_files(self, package: str) -> Iterator[str]:
        location = self.locate(package)
        if location is None:
            return
        if location.path and not location.folders:
            yield location.path
        queue = list(location.folders)
        for folder in queue:
            files, folders = self._files.listing(folder)
            yield from (files[name] for name in sorted(files) if name.endswith(".py"))
            inner = (
                folders[name] for name in sorted(folders) if name.isidentifier() and name != "__pycache__"
            )
            queue += [each for each in inner if each not in queue]
