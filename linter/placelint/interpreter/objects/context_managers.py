"""The context manager protocol."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TypeAlias

from placelint.interpreter.objects.attributes import find_attribute
from placelint.interpreter.objects.calls import call
from placelint.interpreter.objects.operators import truth
from placelint.interpreter.state.machine import current
from placelint.interpreter.values import NOTHING, Unknown, Value, sources_of

# Leaves the manager, and says whether it swallowed the exception.
Leave: TypeAlias = Callable[[Exception | None], bool]


def enter(manager: Value) -> tuple[Value, Leave]:
    """Enters any value as `with` would, and returns what `as` binds and how to leave."""
    start = manager if isinstance(manager, Unknown) else find_attribute(manager, "__enter__")
    if start is NOTHING or isinstance(start, Unknown):
        unknown = (
            manager
            if isinstance(manager, Unknown)
            else Unknown(type(manager).__name__, sources_of([manager]))
        )
        return _enter_unknown(unknown)
    value = call(start)

    def leave(error: Exception | None) -> bool:
        details = (None, None, None) if error is None else (type(error), error, None)
        return truth(call(find_attribute(manager, "__exit__"), *details)) is True

    return value, leave


def _enter_unknown(manager: Unknown) -> tuple[Value, Leave]:
    machine = current()
    # `assertRaises`, `pytest.raises` and their kin expect the body to fail.
    expects_failure = "raises" in manager.cause.rpartition(".")[2].lower()
    scope: AbstractContextManager[object] = (
        machine.expecting(Exception) if expects_failure else machine.library.unknown_scope(manager)
    )
    scope.__enter__()

    def leave(_error: Exception | None) -> bool:
        scope.__exit__(None, None, None)
        return expects_failure

    return manager.derive("entered"), leave


class Entered:
    """Lets a model write `with Entered(value):` for a manager that came from the user's code."""

    def __init__(self, manager: Value) -> None:
        self._manager = manager

    def __enter__(self) -> Value:
        value, self._leave = enter(self._manager)
        return value

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> bool:
        return (error is None or isinstance(error, Exception)) and self._leave(error)
