"""Modules, and the names in them that are worked out late."""

from __future__ import annotations

from collections.abc import Callable

from placelint.interpreter.values.basics import NOTHING, Value, active
from placelint.interpreter.values.unknown import Unknown, more
from placelint.source import HOLE


class Namespace:
    """A module, as the user's code sees it."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.variables: dict[str, Value] = {"__name__": name}

    def get(self, name: str) -> Value:
        """The member, or NOTHING if it is certainly absent."""
        return self.variables.get(name, NOTHING)

    def set(self, name: Value, value: Value) -> None:
        if isinstance(name, str) and HOLE not in name:
            active.machine.store(self.variables, name, value)

    def names(self) -> list[Value]:
        """What `dir` gives, with MORE if there may be others."""
        return [more()]

    def submodule(self, name: str) -> Value:
        return self.get(name)

    def exports(self, name: str) -> bool:
        """Whether `import *` brings the name."""
        return name in self.variables and not name.startswith("_")


class Lazy:
    """A binding whose value is worked out when it is first read."""

    __slots__ = ("_compute", "_value", "is_a_lookup", "is_running")

    def __init__(self, compute: Callable[[], Value], *, is_a_lookup: bool = False) -> None:
        """One that `is_a_lookup` runs no code and keeps no answer, so that every run can share it."""
        self._compute = compute
        self.is_a_lookup = is_a_lookup
        self._value: Value = NOTHING
        self.is_running = False

    def force(self) -> Value:
        if self.is_a_lookup:
            return self._compute()
        if self._value is NOTHING:
            self._value, self.is_running = Unknown("a circular definition"), True
            try:
                self._value = self._compute()
            finally:
                self.is_running = False
        return self._value


def is_put_off(binding: Value) -> bool:
    """Whether reading a module's variable would run code."""
    return type(binding) is Lazy and not binding.is_a_lookup
