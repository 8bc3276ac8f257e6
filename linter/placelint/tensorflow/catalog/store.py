"""A read-only map from keys to JSON values that unpacks only what is asked for.

The file's first line is an index: the first key and the size of each block. The blocks follow,
each a zlib stream of `key<TAB>json` lines in key order.
"""

import json
import zlib
from bisect import bisect_right
from itertools import accumulate


class Store:
    """One catalog file, in memory."""

    def __init__(self, data: bytes) -> None:
        index_end = data.index(b"\n")
        self._first_keys, sizes = json.loads(data[:index_end])
        self._offsets = list(accumulate(sizes, initial=index_end + 1))
        self._data = data
        self._blocks: dict[int, dict[str, str]] = {}

    def get(self, section: str, name: str) -> object:
        """The entry's value, or None if there is none."""
        key = f"{section}:{name}"
        text = self._block(max(bisect_right(self._first_keys, key) - 1, 0)).get(key)
        return None if text is None else json.loads(text)

    def _block(self, number: int) -> dict[str, str]:
        if number not in self._blocks:
            text = zlib.decompress(self._data[self._offsets[number] : self._offsets[number + 1]]).decode()
            self._blocks[number] = dict(line.split("\t") for line in text.split("\n"))
        return self._blocks[number]
