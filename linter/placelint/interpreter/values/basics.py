"""Plain values, and the run that they belong to."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING, Any, Final, TypeAlias

if TYPE_CHECKING:
    from placelint.interpreter.state.machine import Machine


Value: TypeAlias = Any

NOTHING: Final[Any] = object()
PRIMITIVES: Final = (type(None), bool, int, float, complex, str, bytes)

CONTAINERS: Final = (list, tuple, set, frozenset, dict)


class _Active(threading.local):
    machine: Machine


active: Final = _Active()


def contents(container: Value) -> Value:
    """What a sequence or set holds, past any `__len__` or `__iter__` that the user's subclass has."""
    if type(container) in CONTAINERS:
        return container
    base: Value = next(cls for cls in CONTAINERS if isinstance(container, cls))
    return list(base.__iter__(container))
