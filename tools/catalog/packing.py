"""Writes the file that `placelint.tensorflow.catalog.store` reads."""

from __future__ import annotations

import json
import zlib
from typing import Any

_BLOCK_SIZE = 48_000
_VERSIONED_BLOCK_SIZE = 32_000  # Smaller, since a lookup also unpacks what other versions have.


def pack(entries: dict[str, Any], block_size: int = _BLOCK_SIZE) -> bytes:
    blocks: list[list[str]] = []
    size = block_size
    for key in sorted(entries):
        if size >= block_size:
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


def pack_versions(by_version: dict[str, dict[str, Any]]) -> bytes:
    """Stores an entry only for the versions in which it changes, and null for one that drops it."""
    versions = sorted(by_version, key=lambda version: [int(part) for part in version.split(".")])
    changes: dict[str, Any] = {"versions:": versions}
    earlier: dict[str, str] = {}
    for position, version in enumerate(versions):
        entries = by_version[version]
        texts = {key: json.dumps(value) for key, value in entries.items()}  # As values, 1 equals True.
        for key in {*texts, *earlier}:
            if texts.get(key) != earlier.get(key):
                changes[f"{key} {position:02}"] = entries.get(key)
        earlier = texts
    return pack(changes, _VERSIONED_BLOCK_SIZE)


def unpack_versions(data: bytes) -> dict[str, dict[str, Any]]:
    changes = unpack(data)
    versions = changes.pop("versions:")
    by_version: dict[str, dict[str, Any]] = {version: {} for version in versions}
    for numbered, value in changes.items():
        key, _, position = numbered.rpartition(" ")
        for version in versions[int(position) :]:
            by_version[version][key] = value
    return {
        version: {key: value for key, value in entries.items() if value is not None}
        for version, entries in by_version.items()
    }
