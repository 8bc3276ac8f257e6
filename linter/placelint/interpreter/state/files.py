"""The project's files as one run sees them: where its paths lead, and what it may have overwritten."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from typing import TYPE_CHECKING, Final, Protocol

from placelint.interpreter.values import active, may_equal
from placelint.source import HOLE

if TYPE_CHECKING:
    from placelint.syntax.unit import Unit

# The folder that the program was started in. It is unknown text, which a path that starts with it gives away.
STARTING_FOLDER: Final = f"{HOLE}\ufff9{HOLE}"


class FileReader(Protocol):
    def read(self, path: str) -> Unit | None:
        """The file at an absolute path, if it is the project's and may be read. The answer is recorded."""

    def starting_folders(self) -> Sequence[str]:
        """Where the program may be started: its own folder, and those above it in the project."""


class ProjectFiles:
    """Paths are text, perhaps with holes. No file is ever certainly absent: someone may supply it."""

    def __init__(self, reader: FileReader) -> None:
        self._reader = reader
        self.working_folder = STARTING_FOLDER
        self.opened: dict[str, Unit] = {}  # Each file that was read, by its text.
        self._written: set[str] = set()

    def absolute(self, path: str) -> str:
        return path if path.startswith(HOLE) else posixpath.join(self.working_folder, path)

    def find(self, path: str) -> Unit | None:
        """The file, or None if it is unknown. Its text is in `source`, and is parsed only on demand."""
        found = [unit for each in self._readings(path) if (unit := self._reader.read(each)) is not None]
        # A relative path that leads to different texts from different folders says nothing.
        if not found or any(unit.source.text != found[0].source.text for unit in found):
            return None
        unit = found[0]
        active.machine.spend(2 + len(self._written) // 8 + len(unit.source.text) // 500)
        if any(self._may_name(written, unit.source.path, path) for written in self._written):
            return None
        self.opened[unit.source.text] = unit
        return unit

    def text(self, path: str) -> str | None:
        unit = self.find(path)
        return None if unit is None else unit.source.text

    def note_write(self, path: str) -> None:
        """The program may have changed this file, or anything in this folder."""
        self._written.add(self.absolute(path))

    def inherit(self, parent: ProjectFiles) -> None:
        """Starts where another process is, and knows what that has written."""
        self.working_folder, self._written = parent.working_folder, set(parent._written)

    def snapshot(self) -> ProjectFiles:
        copy = ProjectFiles(self._reader)
        copy.inherit(self)
        return copy

    def _readings(self, path: str) -> list[str]:
        path = self.absolute(path)
        tail = path.removeprefix(STARTING_FOLDER)
        if HOLE in tail or "\0" in tail:
            return []
        if tail == path:
            return [path]
        return [folder + tail for folder in self._reader.starting_folders()]

    def _may_name(self, written: str, real: str, asked: str) -> bool:
        if HOLE in written.removeprefix(STARTING_FOLDER):
            name = posixpath.basename(written).replace(STARTING_FOLDER, HOLE)
            names = posixpath.basename(real), posixpath.basename(asked)
            return any(may_equal(name, each) if HOLE in name else name == each for each in names)
        files = [posixpath.normpath(each) + "/" for each in (real, *self._readings(asked))]
        places = (posixpath.normpath(each) + "/" for each in self._readings(written))
        return any(file.startswith(place) for place in places for file in files)
