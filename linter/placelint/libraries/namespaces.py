"""What the models of modules have in common."""

from __future__ import annotations

from collections.abc import Mapping

from placelint.interpreter.modelling import NOTHING, Imported, Lazy, Namespace, Unknown, Value


class LibraryModule(Namespace):
    """A module that is modelled in part, so any other member is unknown. Members may be Lazy."""

    def __init__(self, name: str, members: Mapping[str, Value]) -> None:
        super().__init__(name)
        self.variables.update(members)
        self._modelled = frozenset(members)

    def get(self, name: str) -> Value:
        value = self.variables.get(name, NOTHING)
        if value is NOTHING:
            value = self.variables[name] = Unknown(Imported(f"{self.name}.{name}"))
        return value.force() if type(value) is Lazy else value

    def exports(self, name: str) -> bool:
        return name in self._modelled and not name.startswith("_")


def nothing(*_arguments: Value, **_keywords: Value) -> None:
    pass


def unchanged(value: Value, *_arguments: Value, **_keywords: Value) -> Value:
    return value


def no_decoration(*_arguments: Value, **_keywords: Value) -> Value:
    """A decorator factory whose decorator changes nothing."""
    return unchanged
