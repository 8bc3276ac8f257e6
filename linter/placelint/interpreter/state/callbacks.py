"""What a run notes about each function that it leaves to unseen code."""

from __future__ import annotations

from enum import Enum, auto
from typing import NamedTuple

from placelint.interpreter.values import Value
from placelint.interpreter.values.origins import Origin


class Handing(Enum):
    ARGUMENT = auto()
    DECORATOR = auto()
    METHOD = auto()


class Callback(NamedTuple):
    value: Value
    how: Handing
    package: Origin | None  # None for a base class.
