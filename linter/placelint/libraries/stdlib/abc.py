"""`abc`, and the abstract classes that `isinstance` is asked about."""

from __future__ import annotations

from collections.abc import Callable

from placelint.interpreter.modelling import (
    Declined,
    Plain,
    Value,
    is_user_class,
)
from placelint.libraries.namespaces import LibraryModule, unchanged
from placelint.libraries.packages import PythonLibrary

_REGISTERED = "registered classes"  # Not an identifier, so the user's code cannot collide with it.


class Abstract(type, Plain):
    """`abc.ABCMeta`. Its subclasses include those registered, and those that a model's `_covers_` accepts."""

    def register(cls, subclass: Value) -> Value:
        if not is_user_class(cls):
            raise Declined("a library's abstract class is shared by every run")
        if isinstance(subclass, type):
            for base in filter(is_user_class, cls.__mro__):
                type.__setattr__(base, _REGISTERED, (*vars(base).get(_REGISTERED, ()), subclass))
        return subclass

    def __subclasscheck__(cls, other: type) -> bool:
        covers = vars(cls).get("_covers_")
        if any(base in other.__mro__ for base in (cls, *vars(cls).get(_REGISTERED, ()))):
            return True
        return covers is not None and bool(covers(other))

    def __instancecheck__(cls, value: Value) -> bool:
        return cls.__subclasscheck__(type(value))


class ABC(Plain, metaclass=Abstract):
    """`abc.ABC`."""


def abstract(name: str, covers: Callable[[type], bool], *bases: type) -> type:
    return Abstract(name, bases or (Plain,), {"_covers_": covers})


def covering(name: str, *classes: type) -> type:
    return abstract(name, lambda other: issubclass(other, classes))


def abc_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule(
        "abc",
        {
            "ABC": ABC,
            "ABCMeta": Abstract,
            "abstractclassmethod": classmethod,
            "abstractmethod": unchanged,
            "abstractproperty": property,
            "abstractstaticmethod": staticmethod,
        },
    )
