"""Finds TensorFlow device placement failures from Python source."""

from __future__ import annotations

from typing import TYPE_CHECKING

from placelint._version import __version__

if TYPE_CHECKING:
    from placelint.api import Finding, Fix, Options, Placed, Result, Span, UsageError, Workspace, check, place

__all__ = [
    "Finding",
    "Fix",
    "Options",
    "Placed",
    "Result",
    "Span",
    "UsageError",
    "Workspace",
    "__version__",
    "check",
    "place",
]


def __getattr__(name: str) -> object:
    """The API loads on first use, so that importing one layer does not import them all."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from placelint import api

    return getattr(api, name)
