"""`collections.abc`: class tests, and the methods that a container of the user's inherits."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress

from placelint.interpreter import modelling
from placelint.interpreter.modelling import (
    MORE,
    NOTHING,
    Plain,
    Unknown,
    Value,
    builtin_getattr,
    call,
    collect,
    current,
    length,
)
from placelint.libraries.stdlib.abc import abstract


class MappingMethods(Plain):
    """The methods that `Mapping` derives from a subclass's own."""

    def get(self, key: Value, default: Value = None) -> Value:
        with suppress(KeyError), current().expecting(KeyError):
            return modelling.get_item(self, key)
        return default

    def __contains__(self, key: Value) -> Value:
        value = MappingMethods.get(self, key, NOTHING)
        return value.derive("is present") if isinstance(value, Unknown) else value is not NOTHING

    def keys(self) -> list[Value]:
        return collect(self)

    def values(self) -> list[Value]:
        return [key if key is MORE else modelling.get_item(self, key) for key in collect(self)]

    def items(self) -> list[Value]:
        return [key if key is MORE else (key, modelling.get_item(self, key)) for key in collect(self)]


class MutableMappingMethods(MappingMethods):
    """The methods that `MutableMapping` derives from a subclass's own."""

    def update(self, other: Value = (), /, **keywords: Value) -> None:
        for key, value in modelling.update({}, [other], keywords).items():
            modelling.set_item(self, key, value)

    def setdefault(self, key: Value, default: Value = None) -> Value:
        if MappingMethods.get(self, key, NOTHING) is NOTHING:
            modelling.set_item(self, key, default)
        return modelling.get_item(self, key)

    def pop(self, key: Value, default: Value = NOTHING) -> Value:
        value = MappingMethods.get(self, key, NOTHING)
        if value is NOTHING:
            return current().fail(KeyError(key)) if default is NOTHING else default
        modelling.delete_item(self, key)
        return value

    def clear(self) -> None:
        for key in collect(self):
            modelling.delete_item(self, key)


class SequenceMethods(Plain):
    """The methods that `Sequence` derives from a subclass's own."""

    def __iter__(self) -> Iterator[Value]:
        indices = collect(call(range, length(self)))
        return (index if index is MORE else modelling.get_item(self, index) for index in indices)

    def __contains__(self, item: Value) -> Value:
        return modelling.builtin_contains(collect(self), item)

    def index(self, item: Value) -> Value:
        return call(builtin_getattr(collect(self), "index"), item)


class IteratorMethods(Plain):
    """The `__iter__` that `Iterator` gives a subclass."""

    def __iter__(self) -> Value:
        return self


def _has(*names: str) -> Callable[[type], bool]:
    def defines(cls: type, name: str) -> bool:
        return next((vars(base)[name] for base in cls.__mro__ if name in vars(base)), None) is not None

    return lambda cls: all(defines(cls, name) for name in names)


def _derives(*classes: type) -> Callable[[type], bool]:
    return lambda cls: issubclass(cls, classes)


def abc_members() -> dict[str, Value]:
    classes = [
        abstract("Callable", _has("__call__")),
        abstract("Collection", _has("__len__", "__iter__", "__contains__")),
        abstract("Container", _has("__contains__")),
        abstract("Hashable", _has("__hash__")),
        abstract("Iterable", _has("__iter__")),
        abstract("Iterator", _has("__next__"), IteratorMethods),
        abstract("Mapping", _derives(dict, MappingMethods), MappingMethods),
        abstract("MutableMapping", _derives(dict, MutableMappingMethods), MutableMappingMethods),
        abstract("Sequence", _derives(list, tuple, str, bytes, range, SequenceMethods), SequenceMethods),
        abstract("Sized", _has("__len__")),
    ]
    return {cls.__name__: cls for cls in classes}
