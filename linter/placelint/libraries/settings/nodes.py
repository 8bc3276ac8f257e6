"""Mappings of settings that are no `dict`, and may work a value out as it is read."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import Self

from placelint.interpreter.modelling import (
    MORE,
    NOTHING,
    Declined,
    Plain,
    Unknown,
    Value,
    builtin_contains,
    current,
    forget_items,
    get_builtin_item,
    is_open,
    is_vague,
    iterate,
    set_builtin_item,
)


def stored(node: SettingsNode) -> dict[Value, Value]:
    """The entries as they were written. They are the object's attributes, so unseen code can forget them."""
    entries: dict[Value, Value] = object.__getattribute__(node, "__dict__")
    return entries


def forget(node: SettingsNode) -> None:
    forget_items(stored(node))


class SettingsNode(Plain):
    """A mapping whose keys are attributes too."""

    def _read(self, value: Value) -> Value:
        return value

    def _adopted(self, value: Value) -> Value:
        return value

    def __getattribute__(self, name: str) -> Value:
        entries = stored(self)
        if name.startswith("__") or hasattr(type(self), name) or not (name in entries or is_open(entries)):
            return object.__getattribute__(self, name)
        return self[name]

    def __getitem__(self, key: Value) -> Value:
        entries = stored(self)
        _require_hashable(key)
        if is_open(entries) and not is_vague(key) and key not in entries:
            entries[key] = Unknown(f"the setting {key}")
        return self._read(get_builtin_item(entries, key))

    def __setitem__(self, key: Value, value: Value) -> None:
        set_builtin_item(stored(self), key, self._adopted(value))

    def __setattr__(self, name: str, value: Value) -> None:
        self[name] = value

    def __delitem__(self, key: Value) -> None:
        _require_hashable(key)
        stored(self).pop(key, None)

    def __contains__(self, key: Value) -> Value:
        return builtin_contains(stored(self), key)

    def __iter__(self) -> Iterator[Value]:
        return iterate(self.keys())

    def __len__(self) -> Value:
        return Unknown("a number of settings") if is_open(stored(self)) else len(stored(self))

    def keys(self) -> list[Value]:
        current().spend(len(stored(self)) // 4)
        return list(stored(self))

    def values(self) -> list[Value]:
        return [key if key is MORE else self[key] for key in self.keys()]

    def items(self) -> list[Value]:
        return [key if key is MORE else (key, self[key]) for key in self.keys()]

    def get(self, key: Value, default: Value = None) -> Value:
        return default if self.__contains__(key) is False else self[key]

    def pop(self, key: Value, default: Value = NOTHING) -> Value:
        value = self[key] if default is NOTHING else self.get(key, default)
        del self[key]
        return value

    def __deepcopy__(self, _memo: Value = None) -> Self:
        copy = object.__new__(type(self))
        stored(copy).update({key: copy._adopted(_copied(value)) for key, value in stored(self).items()})
        return copy


def _copied(value: Value) -> Value:
    current().spend(1)
    if type(value) in (list, tuple):
        return type(value)(map(_copied, value))
    return value.__deepcopy__() if isinstance(value, SettingsNode) else value


def as_dict(value: Value) -> Value:
    """Plain containers, with every value worked out."""
    current().spend(1)
    if isinstance(value, SettingsNode):
        return {key: key if key is MORE else as_dict(value[key]) for key in value}
    return type(value)(map(as_dict, value)) if type(value) in (list, tuple) else value


def _require_hashable(key: Value) -> None:
    if not isinstance(key, Hashable):
        raise Declined("a setting's name cannot be a list or a dictionary")
