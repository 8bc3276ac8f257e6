"""`abc`, `types` and `typing`, and the abstract classes that `isinstance` is asked about."""

from __future__ import annotations

from collections.abc import Callable
from types import FunctionType, MethodType

from placelint.interpreter.modelling import (
    ANY_KEYWORDS,
    Function,
    Generator,
    Lazy,
    Namespace,
    Plain,
    Value,
    equal,
    forget_attributes,
)
from placelint.libraries.namespaces import LibraryModule, no_decoration, unchanged
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.functools import Wrapper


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


class SimpleNamespace(Plain):
    def __init__(self, /, **attributes: Value) -> None:
        if ANY_KEYWORDS in attributes:
            del attributes[ANY_KEYWORDS]
            forget_attributes(self)
        vars(self).update(attributes)

    def __eq__(self, other: Value) -> Value:
        return isinstance(other, SimpleNamespace) and equal(vars(self), vars(other))

    __hash__ = Plain.__hash__


class ModuleType(Plain, metaclass=Abstract):
    """Programs make one to stand in for a module, most often to put off importing it."""

    _covers_ = staticmethod(lambda other: issubclass(other, Namespace))

    def __init__(self, name: Value, doc: Value = None) -> None:
        vars(self).update(__name__=name, __doc__=doc, __package__=None, __loader__=None, __spec__=None)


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


def numbers_module(_library: PythonLibrary) -> LibraryModule:
    towers = {"Integral": (int,), "Real": (int, float), "Number": (int, float, complex)}
    return LibraryModule("numbers", {name: covering(name, *classes) for name, classes in towers.items()})


def types_module(_library: PythonLibrary) -> LibraryModule:
    function = covering("FunctionType", Function, FunctionType, Wrapper)
    method = covering("MethodType", MethodType)
    method.__new__ = lambda _, function, instance: MethodType(function, instance)  # type: ignore[assignment,method-assign]
    return LibraryModule(
        "types",
        {
            "FunctionType": function,
            "GeneratorType": covering("GeneratorType", Generator),
            "LambdaType": function,
            "MappingProxyType": unchanged,
            "MethodType": method,
            "ModuleType": ModuleType,
            "NoneType": type(None),
            "SimpleNamespace": SimpleNamespace,
        },
    )


def typing_module(library: PythonLibrary) -> LibraryModule:
    def named_tuple() -> Value:
        from placelint.libraries.stdlib.collections import NamedTuple

        return NamedTuple

    def from_collections(name: str) -> Lazy:
        return Lazy(lambda: library.module("collections").get("abc").get(name))

    containers = ("Callable", "Iterable", "Iterator", "Mapping", "MutableMapping", "Sequence")
    return LibraryModule(
        "typing",
        {
            **{name: from_collections(name) for name in containers},
            "Dict": dict,
            "List": list,
            "Set": set,
            "Tuple": tuple,
            "Text": str,
            "Type": type,
            **dict.fromkeys(
                ("final", "no_type_check", "overload", "override", "runtime_checkable"), unchanged
            ),
            "Generic": object,
            "Protocol": object,
            "TypedDict": dict,
            "NamedTuple": Lazy(named_tuple),
            "NewType": no_decoration,
            "TYPE_CHECKING": False,
            "cast": lambda typ, val: val,
        },
    )


def typing_extensions_module(library: PythonLibrary) -> Value:
    return library.module("typing")
