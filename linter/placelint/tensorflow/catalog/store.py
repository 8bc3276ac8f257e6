"""Read-only maps from keys to JSON values that unpack only what is asked for.

A file's first line is an index: the first key and the size of each block. The blocks follow,
each a zlib stream of `key<TAB>json` lines in key order.
"""

import json
import zlib
from bisect import bisect_right
from itertools import accumulate
from mmap import mmap


class Store:
    """One packed file."""

    def __init__(self, data: bytes | mmap) -> None:
        index_end = data.find(b"\n")
        self._first_keys, sizes = json.loads(data[:index_end])
        self._offsets = list(accumulate(sizes, initial=index_end + 1))
        self._data = data
        self._blocks: dict[int, dict[str, str]] = {}

    def get(self, section: str, name: str) -> object:
        """The entry's value, or None if there is none."""
        key = f"{section}:{name}"
        text = self.block_for(key).get(key)
        return None if text is None else json.loads(text)

    def block_for(self, key: str) -> dict[str, str]:
        """The block that holds the key, or else the last key before it."""
        number = max(bisect_right(self._first_keys, key) - 1, 0)
        if number not in self._blocks:
            text = zlib.decompress(self._data[self._offsets[number] : self._offsets[number + 1]]).decode()
            self._blocks[number] = dict(line.split("\t") for line in text.split("\n"))
        return self._blocks[number]


class VersionStore:
    """One version's entries, in a file where `key N` holds for the Nth version and on until it changes."""

    def __init__(self, store: Store, position: int) -> None:
        self._store = store
        self._suffixes = [f" {each:02}" for each in range(position, -1, -1)]

    def get(self, section: str, name: str) -> object:
        """The entry's value, or None if there is none."""
        key = f"{section}:{name}"
        block = self._store.block_for(key + self._suffixes[0])
        for suffix in self._suffixes:
            if text := block.get(key + suffix):
                return json.loads(text)
        return None
