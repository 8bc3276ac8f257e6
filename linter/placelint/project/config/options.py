"""What the caller asks for. Each option that is given wins over the configuration file."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypedDict


class Options(NamedTuple):
    """The command line's options, under the same names."""

    devices: str | None = None
    tensorflow: str | None = None
    args: str | Sequence[str] | None = None
    profiles: Sequence[str] = ()
    entries: Sequence[str] = ()
    select: Sequence[str] | None = None
    extend_select: Sequence[str] = ()
    ignore: Sequence[str] = ()
    exclude: Sequence[str] = ()  # Added to the configured exclusions.
    force_exclude: bool = False
    config: str | None = None
    isolated: bool = False
    baseline: str | None = None  # "" turns off a configured one.
    cache: bool = True
    cache_dir: str | None = None
    jobs: int = 1  # Worker processes; 0 is one a core.
    respect_gitignore: bool | None = None
    python: str | None = None  # The environment whose installed packages are followed.
    changed: bool = False  # The paths are changed files of any kind, and stand for what they can affect.


class OptionKeywords(TypedDict, total=False):
    """The fields of `Options`, for a type checker to hold `**options` to."""

    devices: str | None
    tensorflow: str | None
    args: str | Sequence[str] | None
    profiles: Sequence[str]
    entries: Sequence[str]
    select: Sequence[str] | None
    extend_select: Sequence[str]
    ignore: Sequence[str]
    exclude: Sequence[str]
    force_exclude: bool
    config: str | None
    isolated: bool
    baseline: str | None
    cache: bool
    cache_dir: str | None
    jobs: int
    respect_gitignore: bool | None
    python: str | None
    changed: bool
