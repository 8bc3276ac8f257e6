"""`inspect`: signatures, members and kinds of objects, which decorators and registries ask for."""

from __future__ import annotations

from collections.abc import Callable
from itertools import takewhile
from types import MethodType

from placelint.interpreter.modelling import (
    MORE,
    NOTHING,
    Declined,
    Generator,
    Imported,
    Model,
    Namespace,
    Unknown,
    UserFunction,
    Value,
    bind,
    builtin_getattr,
    call,
    collect,
    current,
    holds,
    library_result,
    update,
)
from placelint.libraries.namespaces import LibraryModule, unchanged
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.collections import namedtuple
from placelint.libraries.stdlib.functools import Wrapper
from placelint.syntax.tree import KEYWORD_ONLY, POSITIONAL, VAR_KEYWORD, VAR_POSITIONAL


def _members(owner: Value, predicate: Value = None) -> list[Value]:
    names = collect(call(current().builtins["dir"], owner))
    rows = [name if name is MORE else (name, builtin_getattr(owner, name)) for name in names]
    return [row for row in rows if row is MORE or predicate is None or holds(call(predicate, row[1]))]


class Empty(Model):
    """`inspect.Parameter.empty`."""


class Parameter(Model):
    """`inspect.Parameter`, without its annotation."""

    POSITIONAL_ONLY, POSITIONAL_OR_KEYWORD, VAR_POSITIONAL, KEYWORD_ONLY, VAR_KEYWORD = range(5)
    empty = Empty

    def __init__(self, name: Value, kind: Value, *, default: Value = Empty, annotation: Value = None) -> None:
        self.name, self.kind, self.default = name, kind, default


class Signature(Model):
    """`inspect.Signature`."""

    empty = Empty

    def __init__(self, parameters: Value = ()) -> None:
        parameters = collect(parameters)
        if not all(isinstance(parameter, Parameter) for parameter in parameters):
            raise Declined("the parameters are unknown")
        self.parameters = {parameter.name: parameter for parameter in parameters}

    def bind(self, /, *arguments: Value, **keywords: Value) -> Value:
        return self._bind(arguments, keywords, is_partial=False)

    def bind_partial(self, /, *arguments: Value, **keywords: Value) -> Value:
        return self._bind(arguments, keywords, is_partial=True)

    def _bind(self, arguments: Value, keywords: Value, *, is_partial: bool) -> Value:
        try:
            return BoundArguments(list(self.parameters.values()), arguments, keywords, is_partial)
        except TypeError as mismatch:
            return current().fail(mismatch)


class BoundArguments(Model):
    """What `Signature.bind` returns."""

    def __init__(
        self, parameters: list[Parameter], arguments: Value, keywords: Value, is_partial: bool
    ) -> None:
        self._parameters = parameters
        omitted = {
            parameter.name: NOTHING
            for parameter in parameters
            if is_partial or parameter.default is not Empty
        }
        bound = bind([(each.name, each.kind, None) for each in parameters], omitted, arguments, keywords)
        variadic = [each.name for each in parameters if each.kind in (VAR_POSITIONAL, VAR_KEYWORD)]
        self.arguments = {
            name: value
            for name, value in bound.items()
            if (value if name in variadic else value is not NOTHING)
        }

    def apply_defaults(self) -> None:
        empty: dict[int, Value] = {VAR_POSITIONAL: (), VAR_KEYWORD: {}}
        self.arguments = {
            each.name: self.arguments.get(each.name, empty.get(each.kind, each.default))
            for each in self._parameters
        }

    def _by_position(self) -> list[Parameter]:
        def is_given(parameter: Parameter) -> bool:
            return parameter.kind <= VAR_POSITIONAL and parameter.name in self.arguments

        return list(takewhile(is_given, self._parameters))

    @property
    def args(self) -> tuple[Value, ...]:
        values = [(each.kind, self.arguments[each.name]) for each in self._by_position()]
        return tuple(
            item for kind, value in values for item in (collect(value) if kind == VAR_POSITIONAL else [value])
        )

    @property
    def kwargs(self) -> dict[Value, Value]:
        rest = [each for each in self._parameters[len(self._by_position()) :] if each.name in self.arguments]
        named = {each.name: self.arguments[each.name] for each in rest if each.kind != VAR_KEYWORD}
        return update(named, [self.arguments[each.name] for each in rest if each.kind == VAR_KEYWORD], {})


def _parameters(callee: Value, *, as_called: bool) -> list[Parameter] | None:
    """`as_called` looks through decorators, and leaves out what a method is bound to."""
    is_bound = isinstance(callee, type) or type(callee) is MethodType
    function = callee.__init__ if isinstance(callee, type) else callee  # type: ignore[misc]
    function = function.__func__ if type(function) is MethodType else function
    if type(function) is not UserFunction or "__signature__" in function.attributes:
        return None
    if as_called and "__wrapped__" in function.attributes:
        inner = _parameters(function.attributes["__wrapped__"], as_called=True)
        return None if inner is None else inner[is_bound:]
    found = [
        Parameter(name, kind, default=function.defaults.get(name, Empty))
        for name, kind, _ in function.parameters
    ]
    return found[is_bound and as_called :]


def _signature(callee: Value, **_options: Value) -> Value:
    parameters = _parameters(callee, as_called=True)
    return library_result("inspect.signature") if parameters is None else Signature(parameters)


def _call_arguments(callee: Value, /, *arguments: Value, **keywords: Value) -> Value:
    if type(callee) is MethodType:
        callee, arguments = callee.__func__, (callee.__self__, *arguments)
    if type(callee) is not UserFunction:
        return library_result("inspect.getcallargs")
    try:
        return bind(callee.parameters, callee.defaults, arguments, keywords)
    except TypeError as mismatch:
        return current().fail(mismatch)


def _specification(*fields: str) -> Callable[[Value], Value]:
    def describe(callee: Value) -> Value:
        parameters = _parameters(callee, as_called=False)
        if parameters is None:
            return library_result("inspect.getfullargspec")
        positional = [parameter for parameter in parameters if parameter.kind <= POSITIONAL]
        named = [parameter for parameter in parameters if parameter.kind == KEYWORD_ONLY]
        values = (
            [parameter.name for parameter in positional],
            next((parameter.name for parameter in parameters if parameter.kind == VAR_POSITIONAL), None),
            next((parameter.name for parameter in parameters if parameter.kind == VAR_KEYWORD), None),
            tuple(parameter.default for parameter in positional if parameter.default is not Empty) or None,
            [parameter.name for parameter in named],
            {parameter.name: parameter.default for parameter in named if parameter.default is not Empty}
            or None,
            Unknown(Imported("inspect.annotations")),
        )
        return namedtuple("ArgSpec", fields)(*values[: len(fields)])

    return describe


def _is_a(*classes: type) -> Callable[[Value], Value]:
    def test(value: Value) -> Value:
        if isinstance(value, Unknown):
            return value.derive(("isinstance", classes))
        return isinstance(value, classes) or (
            isinstance(value, Model) and callable(value) and Unknown(Imported("inspect.test"))
        )

    return test


def inspect_module(_library: PythonLibrary) -> LibraryModule:
    full = ("args", "varargs", "varkw", "defaults", "kwonlyargs", "kwonlydefaults", "annotations")
    return LibraryModule(
        "inspect",
        {
            "Parameter": Parameter,
            "Signature": Signature,
            "_empty": Empty,
            "getargspec": _specification("args", "varargs", "keywords", "defaults"),
            "getcallargs": _call_arguments,
            "getmembers": _members,
            "getfullargspec": _specification(*full),
            "isclass": _is_a(type),
            "isfunction": _is_a(UserFunction, Wrapper, type(unchanged)),
            "isgenerator": _is_a(Generator),
            "ismethod": _is_a(MethodType),
            "ismodule": _is_a(Namespace),
            "signature": _signature,
        },
    )
