"""What a notebook has written and started, for the analysis to follow up."""

from __future__ import annotations

import posixpath
from dataclasses import dataclass, field
from typing import NamedTuple

from placelint.interpreter.modelling import (
    STARTING_FOLDER,
    HeldCode,
    Imported,
    Namespace,
    ProjectFiles,
    Unknown,
    current,
    empty_package,
)
from placelint.libraries.stdlib.environment import Environment
from placelint.source import HOLE, Site
from placelint.tensorflow.runtime.state import runtime


class Script(NamedTuple):
    """A Python process that the notebook starts, on code that one of its cells holds."""

    code: HeldCode
    argv: tuple[str, ...]
    environment: Environment
    disk: ProjectFiles
    files: dict[str, HeldCode | None]
    folder: str  # Where it looks for modules first.
    doubt: str  # Why the notebook may not start it so, or "".

    def prepare(self) -> None:
        """Sets up a fresh run as this process."""
        python = runtime().python
        python.argv[:] = self.argv
        python.environ.inherit(self.environment)
        current().files.inherit(self.disk)
        for path, code in self.files.items():
            notebook().write(path, code, (self.folder, STARTING_FOLDER))


@dataclass
class NotebookState:
    files: dict[str, HeldCode | None] = field(default_factory=dict)  # None where the text is unknown.
    scripts: list[Script] = field(default_factory=list)
    modules: list[tuple[HeldCode, Namespace]] = field(default_factory=list)
    has_unseen_code: bool = False

    def write(self, path: str, code: HeldCode | None, search_path: tuple[str, ...] = ()) -> None:
        """From now on, an import of the file gets this code, and not what is on the disk."""
        files = current().files
        files.note_write(path)
        self.files[path := real_name(path)] = code
        for folder in search_path or (files.working_folder, STARTING_FOLDER):
            inner = path.removeprefix(f"{posixpath.normpath(folder)}/")
            if inner != path and inner.endswith(".py") and HOLE not in inner:
                self._offer(inner.removesuffix(".py").split("/"), code)

    def _offer(self, parts: list[str], code: HeldCode | None) -> None:
        importer, is_package = current().importer, parts[-1] == "__init__"
        parts = parts[:-1] if is_package else parts
        if not parts or not all(map(str.isidentifier, parts)):
            return
        for package in (".".join(parts[:length]) for length in range(1, len(parts))):
            if not isinstance(importer.project_module(package), Namespace | Unknown):
                importer.modules[package] = empty_package(package)
        known = importer.modules.get(name := ".".join(parts))
        if known is not None and getattr(known, "has_run", not isinstance(known, Unknown)) and not is_package:
            return  # Python keeps the module that it has imported.
        if code is None:
            importer.modules[name] = Unknown(Imported(name))
        else:
            importer.modules[name] = module = code.module(name, is_package=is_package)
            self.modules.append((code, module))

    def sites_run(self) -> set[Site]:
        """The magics whose code ran as a module, or is to run as a script."""
        imported = {code.site for code, module in self.modules if getattr(module, "has_run", False)}
        return imported | {script.code.site for script in self.scripts}


def real_name(path: str) -> str:
    return posixpath.normpath(current().files.absolute(path))


def notebook() -> NotebookState:
    return runtime().state(NotebookState)
