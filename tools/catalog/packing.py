"""Writes the file that `placelint.tensorflow.catalog.store` reads."""

from __future__ import annotations

import json
import zlib
from typing import Any

_BLOCK_SIZE = 48_000


def pack(entries: dict[str, Any]) -> bytes:
    blocks: list[list[str]] = []
    size = _BLOCK_SIZE
    for key in sorted(entries):
        if size >= _BLOCK_SIZE:
            blocks.append([])
            size = 0
        blocks[-1].append(f"{key}\t{json.dumps(entries[key], separators=(',', ':'))}")
        size += len(blocks[-1][-1])
    packed = [zlib.compress("\n".join(lines).encode(), 9) for lines in blocks]
    index = [[lines[0].partition("\t")[0] for lines in blocks], [len(block) for block in packed]]
    return json.dumps(index).encode() + b"\n" + b"".join(packed)


def unpack(data: bytes) -> dict[str, Any]:
    index, _, rest = data.partition(b"\n")
    entries = {}
    for size in json.loads(index)[1]:
        for line in zlib.decompress(rest[:size]).decode().split("\n"):
            key, _, value = line.partition("\t")
            entries[key] = json.loads(value)
        rest = rest[size:]
    return entries
