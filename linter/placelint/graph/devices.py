"""Device names: parsing, merging and matching."""

from __future__ import annotations

from typing import Final, NamedTuple

# A field that the analysis could not work out. It may hold any value, or be unset.
UNKNOWN: Final = "?"


class DeviceName(NamedTuple):
    """A full or partial device name. A field is None if unset, or UNKNOWN."""

    job: str | None = None
    replica: int | str | None = None
    task: int | str | None = None
    type: str | None = None
    id: int | str | None = None


UNSET: Final = DeviceName()
ANYWHERE: Final = DeviceName(UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN)
