"""The kinds of object that stand for a library's, and how to tell the user's classes from them."""

from __future__ import annotations


class Model:
    """A library object written in Python. The user's code may read, call and subclass it.

    A model is partial, so an attribute that it lacks is unknown, never an AttributeError.
    """

    def _escape_(self) -> None:
        """Called when code that the analysis cannot see gets hold of this object."""


class Plain:
    """A library object that is modelled in full, and so is treated like one of the user's own."""


class Staged(Model):
    """A value whose truth may be left to run time, so that both arms of a branch on it are built."""

    def _is_staged_(self) -> bool:
        return False


class ModuleName(str):
    """The `__module__` of a class that the user defined; its type is what marks such a class."""

    __slots__ = ()


_module_of = vars(type)["__module__"].__get__


def is_user_class(cls: type) -> bool:
    """A metaclass of the user's is never asked."""
    return type(cls.__module__ if type(cls) is type else _module_of(cls)) is ModuleName
