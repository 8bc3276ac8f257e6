"""Noticing changes to files that are not open."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Iterable
from contextlib import suppress
from typing import Final

from lsprotocol import types

from placelint.project.config.config_file import CONFIG_NAMES
from placelint.project.files.disk import folders_up
from placelint.project.versions.dependency_files import LOCK_FILES, deciding_files
from placelint.server.session import EditorSession
from placelint.settings_files import SETTINGS_SUFFIXES

_PATTERNS: Final = (
    *("*.py", "*.ipynb", ".gitignore", "*baseline*.json"),
    *("*requirements*.txt", "constraints*.txt", "requirements/*", "*.in", "Pipfile", *LOCK_FILES),
    *("*tensorflow*-info/METADATA", "tf_nightly*-info/METADATA"),
    *CONFIG_NAMES,
    *(f"*{suffix}" for suffix in SETTINGS_SUFFIXES),
)
_SECONDS_BETWEEN_LOOKS = 1.0


def registration() -> types.RegistrationParams:
    watchers = [types.FileSystemWatcher(f"**/{pattern}") for pattern in _PATTERNS]
    options = types.DidChangeWatchedFilesRegistrationOptions(watchers)
    method = types.WORKSPACE_DID_CHANGE_WATCHED_FILES
    return types.RegistrationParams([types.Registration("placelint-files", method, options)])


class ConfigurationWatch:
    """Not every editor watches files, and none watches above its workspace."""

    def __init__(self, session: EditorSession, root: str) -> None:
        self._session, self._root = session, root
        self._seen: dict[str, object] = {}

    def look(self) -> None:
        """Call it when a document opens too, before the check that reads its configuration."""
        folders = {each for path in self._session.documents for each in folders_up(os.path.dirname(path))}
        now = {path: _status(path) for path in self._configuration_files(folders)}
        now |= {folder: [(path, _status(path)) for path in deciding_files(folder)] for folder in folders}
        if any(status != self._seen.get(path, status) for path, status in now.items()):
            self._session.recheck()
        self._seen = now

    async def keep_looking(self) -> None:
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
            self.look()

    def _configuration_files(self, folders: Iterable[str]) -> Iterable[str]:
        if named := self._session.settings.options.config:
            return [os.path.join(self._root, named)]
        return (os.path.join(folder, name) for folder in folders for name in CONFIG_NAMES)


def _status(path: str) -> object:
    with suppress(OSError, ValueError):
        status = os.stat(path)
        return status.st_mtime_ns, status.st_size, status.st_ino
    return None
