"""`abc`, and the abstract classes that `isinstance` is asked about."""

from __future__ import annotations

from collections.abc import Callable

from placelint.interpreter.modelling import (
    Plain,
    Value,
)
from placelint.libraries.namespaces import LibraryModule, unchanged
from placelint.libraries.packages import PythonLibrary


class Abstract(type, Plain):
    """The metaclass of a class whose `_covers_` says which other classes count as its subclasses."""

    def __subclasscheck__(cls, other: type) -> bool:
        covers = vars(cls).get("_covers_")
        return cls in other.__mro__ or (covers is not None and bool(covers(other)))

    def __instancecheck__(cls, value: Value) -> bool:
        return cls.__subclasscheck__(type(value))


def abstract(name: str, covers: Callable[[type], bool], *bases: type) -> type:
    return Abstract(name, bases or (Plain,), {"_covers_": covers})


def covering(name: str, *classes: type) -> type:
    return abstract(name, lambda other: issubclass(other, classes))


def abc_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule(
        "abc",
        {
            "ABC": object,
            "ABCMeta": type,
            "abstractclassmethod": classmethod,
            "abstractmethod": unchanged,
            "abstractproperty": property,
            "abstractstaticmethod": staticmethod,
        },
    )
