"""Which files hold an identifier. Answers are kept between runs, and updated from the changed files."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import TypeAlias, cast

from placelint.project.files.cache import key_for
from placelint.project.files.file_system import Files

# Two files that hold a name answer the question for every file. Fewer than two means that there are no more.
Holders: TypeAlias = tuple[str, ...]

_SEARCHES_BEFORE_INDEXING = 25
_MOST_CHANGES_TO_FOLLOW = 200
_WORD_BYTES = bytes(byte if byte > 127 or chr(byte).isalnum() or byte == 95 else 32 for byte in range(256))


class Mentions:
    def __init__(self, files: Files, paths: Sequence[str]) -> None:
        self._files = files
        self._paths = paths
        self._key = key_for("mentions", files.root)
        self._searches = 0
        self._is_changed = False

    def holders(self, name: str) -> Holders:
        if name not in self._known:
            self.learn({name: self._search(name)})
        return self._known[name]

    def learn(self, answers: Mapping[str, Holders]) -> None:
        if answers and not answers.keys() <= self._known.keys():
            self._known.update(answers)
            self._is_changed = True

    def save(self) -> None:
        if self._is_changed and self._files.cache.is_enabled and not self._files.buffers:
            self._files.cache.save(self._key, (self._digests, self._known))

    @cached_property
    def _digests(self) -> dict[str, str]:
        return {path: self._files.digest(path) for path in self._paths}

    @cached_property
    def _known(self) -> dict[str, Holders]:
        stored = cast("tuple[dict[str, str], dict[str, Holders]] | None", self._files.cache.load(self._key))
        if stored is None:
            return {}
        digests, known = stored
        if digests == self._digests:
            return known
        stale = {path for path, _ in digests.items() ^ self._digests.items()}
        if len(stale) > _MOST_CHANGES_TO_FOLLOW:
            return {}
        self._is_changed = True
        changed = {path: set(self._words(path).split()) for path in stale if path in self._digests}
        updated = {}
        for name, holders in known.items():
            now = [path for path in holders if path not in stale]
            now += [path for path, words in changed.items() if _encode(name) in words]
            if len(now) >= 2 or len(holders) < 2:
                updated[name] = tuple(now[:2])
        return updated

    def _search(self, name: str) -> Holders:
        self._searches += 1
        if self._searches > _SEARCHES_BEFORE_INDEXING:
            first, second = self._index
            return tuple(path for table in (first, second) if (path := table.get(_encode(name))))
        if not re.fullmatch(r"[\w\x80-\U0010ffff]+", name):
            return ()
        word = b" %s " % _encode(name)
        return tuple(islice((path for path in self._paths if word in self._texts[path]), 2))

    @cached_property
    def _texts(self) -> dict[str, bytes]:
        return {path: self._words(path) for path in self._paths}

    @cached_property
    def _index(self) -> tuple[dict[bytes, str], dict[bytes, str]]:
        """The first file to hold each word, and the second."""
        first: dict[bytes, str] = {}
        second: dict[bytes, str] = {}
        for path, text in self._texts.items():
            for word in set(text.split()).difference(second):
                (second if word in first else first)[word] = path
        del self._texts
        return first, second

    def _words(self, path: str) -> bytes:
        """The file's words, with spaces around each."""
        return b" %s " % _encode(self._files.document(path, keep=False).source.text).translate(_WORD_BYTES)


def _encode(text: str) -> bytes:
    return text.encode(errors="replace")
