"""Private. How the TensorFlow that a project uses is written down: "2.15", "2.15.1", NEWEST or UNDECIDED."""

from __future__ import annotations

import re
from typing import Final, TypeAlias

Minor: TypeAlias = tuple[int, int]

NEWEST: Final = "2"
UNDECIDED: Final = ""

NEW_OPTIMIZERS: Final = (2, 11)  # Keras 2's optimizers were rewritten.
KERAS_3: Final = (2, 16)  # `tf.keras` became Keras 3.

_RELEASE = re.compile(
    r"v?([012]\.[0-9]{1,3}(?:\.[0-9]{1,3})?)(?:\.[x*]|[.+-]?(?:a|b|rc|dev|post)[\w.+]*|\+[\w.]+)?"
)


def stated_release(text: str) -> str | None:
    """The numbers of a release such as "2.16.0rc0", or None if it is not one."""
    found = _RELEASE.fullmatch(text.strip())
    return found and ".".join(str(int(part)) for part in found[1].split("."))


def minor_of(release: str) -> Minor:
    major, minor, *_ = release.split(".")
    return int(major), int(minor)
