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
        self._blocks: dict[int, bytes] = {}

    def get(self, section: str, name: str) -> object:
        """The entry's value, or None if there is none."""
        key = f"{section}:{name}"
        block = self.block_for(key)
        return _value_at(block, block.find(_line_start(f"{key}\t")))

    def block_for(self, key: str) -> bytes:
        """The block that holds the key, or else the last key before it. Each line is between newlines."""
        number = max(bisect_right(self._first_keys, key) - 1, 0)
        if number not in self._blocks:
            packed = self._data[self._offsets[number] : self._offsets[number + 1]]
            self._blocks[number] = b"\n%b\n" % zlib.decompress(packed)
        return self._blocks[number]


class VersionStore:
    """One version's entries, in a file where `key N` holds for the Nth version and on until it changes."""

    def __init__(self, store: Store, position: int) -> None:
        self._store = store
        self._number = f"{position:02}"

    def get(self, section: str, name: str) -> object:
        """The entry's value, or None if there is none."""
        key = f"{section}:{name} "
        block, start = self._store.block_for(key + self._number), _line_start(key)
        found = block.rfind(start)
        while found >= 0 and block[found + len(start) : found + len(start) + 2] > self._number.encode():
            found = block.rfind(start, 0, found)
        return _value_at(block, found)


def _line_start(text: str) -> bytes:
    return f"\n{text}".encode(errors="replace")


def _value_at(block: bytes, line: int) -> object:
    """`line` is the offset of the newline before it, or -1 for none."""
    if line < 0:
        return None
    start = block.index(b"\t", line)
    return json.loads(block[start : block.index(b"\n", start)].decode())
