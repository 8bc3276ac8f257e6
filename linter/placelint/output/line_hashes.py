"""GitHub's `primaryLocationLineHash`, the only fingerprint by which code scanning tracks an alert.

It must equal the one that the `upload-sarif` action works out, or that warns of each result.
"""

from __future__ import annotations

import re
from struct import unpack

_UNITS = 100  # Of UTF-16, from the start of the line and on into the next ones.
_BASE = 37
_END_OF_FILE = "\uffff"


class LineHashes:
    def __init__(self, data: bytes) -> None:
        text = re.sub(r"\r\n?", "\n", data.decode(errors="replace"))
        text = text.replace(" ", "").replace("\t", "") + _END_OF_FILE
        starts = [0, *(found.end() for found in re.finditer("\n", text))]
        self._windows = [
            text[start : start + _UNITS].ljust(_UNITS, "\0").encode("utf-16-le")[: 2 * _UNITS]
            for start in starts
        ]

    def of(self, line: int) -> str:
        """The hash, and how many lines up to this one have it."""
        windows = self._windows[: max(line, 1)]
        total = 0
        for unit in unpack(f"<{_UNITS}H", windows[-1]):
            total = (total * _BASE + unit) % 2**64
        return f"{total:x}:{windows.count(windows[-1])}"
