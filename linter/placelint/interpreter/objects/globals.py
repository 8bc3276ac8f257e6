"""A module's variables as a mapping, which is what `globals()` and `vars(module)` give."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from placelint.interpreter.objects.containers import entries
from placelint.interpreter.values import MORE, NOTHING, Model, Unknown, Value, is_vague, more
from placelint.interpreter.values.bindings import is_put_off

if TYPE_CHECKING:
    from placelint.interpreter.evaluate.modules import SourceModule


class Globals(Model):
    def __init__(self, module: SourceModule) -> None:
        self._module = module

    def get(self, name: Value, default: Value = None) -> Value:
        if not isinstance(name, str) or is_vague(name):
            return Unknown("a global with an unknown name")
        value = self._module.get(name)
        return default if value is NOTHING else value

    def __getitem__(self, name: Value) -> Value:
        value = self.get(name, NOTHING)
        return self._module.machine.fail(KeyError(name)) if value is NOTHING else value

    def __contains__(self, name: Value) -> Value:
        value = self.get(name, NOTHING)
        return value.derive("is defined") if isinstance(value, Unknown) else value is not NOTHING

    def __setitem__(self, name: Value, value: Value) -> None:
        self._module.set(name, value)

    def __delitem__(self, name: Value) -> None:
        if isinstance(name, str):
            self._module.variables.pop(name, None)

    def update(self, values: Value = (), /, **named: Value) -> None:
        for name, value in [*entries(values), *named.items()]:
            self[name] = value

    def keys(self) -> list[Value]:
        """Names whose definitions were put off are left out, so that listing them does not run them all."""
        module = self._module
        module.machine.spend(len(module.variables) // 4)
        names = [name for name, value in module.variables.items() if not is_put_off(value)]
        return [*names, more()] if module.star_imports or len(names) < len(module.variables) else names

    def values(self) -> list[Value]:
        return [name if name is MORE else self[name] for name in self.keys()]

    def items(self) -> list[Value]:
        return [name if name is MORE else (name, self[name]) for name in self.keys()]

    def __iter__(self) -> Iterator[Value]:
        return iter(self.keys())
