"""Environment variables."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from placelint.interpreter.modelling import (
    NOTHING,
    Model,
    Setting,
    Unknown,
    Value,
    current,
    entries,
    is_vague,
    more,
)
from placelint.libraries.launch import Launch
from placelint.source import HOLE

_SET_ON_EVERY_MACHINE = frozenset({"HOME", "HOSTNAME", "LANG", "PATH", "PWD", "SHELL", "USER"})


class Environment:
    """What the program wrote to its environment."""

    def __init__(self, *, is_known: bool) -> None:
        self.is_known = is_known  # Whether a variable that the program has not set is absent.
        self.written: dict[str, Value] = {}  # NOTHING marks a variable that was removed.
        self._has_unknown_names = False
        self._inherited = Unknown("the environment variable")
        self.launch = Launch(None, 0, self.get, sets_variables=False)

    def get(self, name: str, default: Value = None) -> Value:
        if name not in self.written and self._has_unknown_names:
            return self._unknown(name)
        value = self.written.get(name, NOTHING)
        return default if value is NOTHING else value

    def read(self, name: Value, *, is_required: bool = False) -> Value:
        """What the program sees, or NOTHING if the variable is absent."""
        if not isinstance(name, str) or is_vague(name):
            return Unknown("an environment variable")
        if name not in self.written and (given := self.launch.variable(name, is_required=is_required)):
            return given
        if name not in self.written and (not self.is_known or name in _SET_ON_EVERY_MACHINE):
            return self._unknown(name)
        return self.get(name, NOTHING)

    def write(self, name: Value, value: Value) -> None:
        if isinstance(name, str) and not is_vague(name):
            current().store(self.written, name, value)
        else:
            self.written.clear()
            self._has_unknown_names = True

    def inherit(self, parent: Environment) -> None:
        """Takes another process's variables, as text."""
        self.is_known, self._has_unknown_names = parent.is_known, parent._has_unknown_names
        self.written = {
            name: value if isinstance(value, str) or value is NOTHING else HOLE
            for name, value in parent.written.items()
        }

    def snapshot(self) -> Callable[[], None]:
        """Returns a function that puts everything back as it is now."""
        before = dict(self.written), self.is_known, self._has_unknown_names

        def restore() -> None:
            self.written, self.is_known, self._has_unknown_names = dict(before[0]), *before[1:]

        return restore

    def load_unseen(self, *, overrides: bool) -> None:
        """Any variable may have been set, though one that has a value keeps it unless `overrides`."""
        self.is_known = False
        for name, value in list(self.written.items()):
            if overrides or value is NOTHING:
                self.write(name, Unknown(Setting("environment variable", name)))

    def _unknown(self, name: str) -> Value:
        return self._inherited.derive(name, Setting("environment variable", name))


class Environ(Model):
    """`os.environ`."""

    def __init__(self, environment: Environment) -> None:
        self._environment = environment

    def get(self, key: Value, default: Value = None) -> Value:
        value = self._environment.read(key)
        if value is NOTHING and (default is None or default == ""):
            current().has_empty_inputs = True
        return default if value is NOTHING else value

    def __getitem__(self, name: Value) -> Value:
        value = self._environment.read(name)
        if value is NOTHING:
            if current().recovers_from(KeyError(name)):
                current().throw(KeyError(name))
            # The program cannot go on without it, so whoever runs it sets it.
            value = self._environment.read(name, is_required=True)
            if value is NOTHING:
                value = self[name] = Unknown(Setting("environment variable", name))
        return value

    def __setitem__(self, name: Value, value: Value) -> None:
        self._environment.write(name, value)

    def __delitem__(self, name: Value) -> None:
        self._environment.write(name, NOTHING)

    def __contains__(self, name: Value) -> Value:
        value = self._environment.read(name)
        if isinstance(value, Unknown) and name not in self._environment.written:
            return value.derive("is set")
        return value is not NOTHING

    def __iter__(self) -> Iterator[Value]:
        return iter(self.keys())

    def keys(self) -> list[Value]:
        return [*(name for name, value in self._environment.written.items() if value is not NOTHING), more()]

    def setdefault(self, name: Value, default: Value) -> Value:
        self[name] = value = self.get(name, default)
        return value

    def pop(self, name: Value, default: Value = None) -> Value:
        value = self.get(name, default)
        del self[name]
        return value

    def clear(self) -> None:
        for name in self.keys()[:-1]:
            del self[name]
        self._environment.is_known = True

    def update(self, source: Value = (), /, **keywords: Value) -> None:
        for name, value in [*entries(source), *keywords.items()]:
            self[name] = value
