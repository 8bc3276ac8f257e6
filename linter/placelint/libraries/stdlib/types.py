"""`types`: namespaces, and the classes of functions, methods and modules."""

from __future__ import annotations

from types import FunctionType, MethodType

from placelint.interpreter.modelling import (
    ANY_KEYWORDS,
    Generator,
    Namespace,
    Plain,
    UserFunction,
    Value,
    equal,
    forget_attributes,
)
from placelint.libraries.namespaces import LibraryModule, unchanged
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.abc import Abstract, covering
from placelint.libraries.stdlib.functools import Wrapper


class SimpleNamespace(Plain):
    """`types.SimpleNamespace`."""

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


def types_module(_library: PythonLibrary) -> LibraryModule:
    function = covering("FunctionType", UserFunction, FunctionType, Wrapper)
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
