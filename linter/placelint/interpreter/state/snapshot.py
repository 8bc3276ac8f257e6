"""What a program held at an earlier point, from which a child process starts.

A pool's workers start from where the pool was made, and a spawned child from before the `__main__` block.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from operator import is_not
from typing import TYPE_CHECKING

from placelint.interpreter.values import Lazy, Plain, Value, is_user_class
from placelint.source import Site

if TYPE_CHECKING:
    from placelint.interpreter.state.machine import Machine

_DEEPEST = 4


class Snapshot:
    def __init__(self, machine: Machine, at: Site, modules: Iterable[dict[str, Value]]) -> None:
        self._machine, self._at = machine, at
        self._called, self._activity = set(machine.called), machine.activity
        self._copies: dict[int, tuple[Value, Value]] = {}
        for variables in modules:
            self._remember(variables, _DEEPEST)
        machine.spend(len(self._copies) // 4)

    def _remember(self, value: Value, depth: int) -> None:
        kind = type(value)
        if id(value) in self._copies or not depth:
            return
        if issubclass(kind, list):
            copy: Value = list.copy(value)
        elif issubclass(kind, dict | Plain) or is_user_class(value if issubclass(kind, type) else kind):
            copy = _members(value)
        else:
            return
        self._copies[id(value)] = value, copy
        for part in copy if type(copy) is list else copy.values():
            self._remember(part, depth - 1)

    def has_changed(self) -> bool:
        """Whether a library has done any work since, or a variable, attribute or item has another value."""
        if self._machine.activity != self._activity:
            return True
        for value, copy in self._copies.values():
            if type(copy) is list:
                now = list.copy(value)
                if len(now) != len(copy) or any(map(is_not, now, copy)):
                    return True
            else:
                members = _members(value)
                if any(members.get(key) is not old and type(old) is not Lazy for key, old in copy.items()):
                    return True
                # A new attribute of an instance may hide its class's.
                if is_user_class(type(value)) and len(members) != len(copy):
                    return True
        return False

    def code_run_since(self) -> Iterator[str]:
        """The text up to the lines that are running now, and that of each function first called since."""
        source, start, end = self._at
        ends = (site.end for site in self._machine.stack().sites() if site.source is source)
        yield source.text[start : max((end, *ends))]
        yield from (site.text for site in self._machine.called - self._called)


def _members(value: Value) -> Mapping[Value, Value]:
    if issubclass(type(value), dict):
        return dict(dict.items(value))
    owner: Value = type if issubclass(type(value), type) else object
    return dict(owner.__getattribute__(value, "__dict__")) if type(value).__dictoffset__ else {}
