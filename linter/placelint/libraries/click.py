"""`click`: the decorators that make commands and groups of functions."""

from __future__ import annotations

from collections.abc import Callable

from placelint.interpreter.modelling import (
    Declined,
    Model,
    UserFunction,
    Value,
    apply,
    call,
    find_attribute,
    is_vague,
)
from placelint.libraries import commands
from placelint.libraries.commands import CommandParameter, declared, running_context
from placelint.libraries.namespaces import LibraryModule, no_decoration
from placelint.libraries.packages import PythonLibrary

_PARAMETERS = "click parameters"  # Not an identifier, so the user's code cannot collide with it.


def _parameters_of(function: Value) -> list[CommandParameter]:
    """They are kept on the innermost function, where every wrapper of it finds them."""
    while type(function) is not UserFunction:
        if not isinstance(function, Model) or "__wrapped__" not in vars(function):
            raise Declined("the function is unknown")
        function = vars(function)["__wrapped__"]
    wrapped = function.attributes.get("__wrapped__")
    if _PARAMETERS not in function.attributes and isinstance(wrapped, UserFunction | Passing):
        function.attributes[_PARAMETERS] = _parameters_of(wrapped)
    parameters: list[CommandParameter] = function.attributes.setdefault(_PARAMETERS, [])
    return parameters


class Passing(Model):
    """A function under `pass_context` or its like, which supplies its first argument."""

    def __init__(self, supply: Callable[[Value], Value], function: Value) -> None:
        self._supply, self.__wrapped__ = supply, function
        self.__name__ = find_attribute(function, "__name__")

    def __call__(self, /, *arguments: Value, **keywords: Value) -> Value:
        return apply(self.__wrapped__, (self._supply(running_context()), *arguments), keywords)


def _passing(supply: Callable[[Value], Value]) -> Value:
    return lambda function: Passing(supply, function)


class Command(commands.Command):
    """A command or group, with the decorators that add commands to it."""

    def command(self, name: Value = None, **settings: Value) -> Value:
        return _command(name, parent=self, **settings)

    group = command


def _command(name: Value = None, cls: Value = None, parent: Value = None, **settings: Value) -> Value:
    def decorate(name: Value, function: Value) -> Value:
        parameters, own = _parameters_of(function), find_attribute(function, "__name__")
        command = Command(
            name or (own.lower().replace("_", "-") if isinstance(own, str) else own),
            callback=function,
            **settings,
        )
        command.parameters_ = parameters
        if isinstance(parent, Command):
            parent.add_command(command)
        return command

    return decorate(None, name) if callable(name) else lambda function: decorate(name, function)


def _parameter(*declarations: Value, **settings: Value) -> Callable[[Value], Value]:
    if not declarations or not all(isinstance(each, str) and not is_vague(each) for each in declarations):
        raise Declined("its name is unknown")

    def decorate(function: Value) -> Value:
        parameter = declared(list(declarations), settings)
        if isinstance(function, Command):
            function.parameters_.append(parameter)
        else:
            _parameters_of(function).insert(0, parameter)
        return function

    return decorate


def _giving(kind: type) -> Value:
    return lambda *_, **__: kind


def click_module(_library: PythonLibrary) -> LibraryModule:
    kinds = {"Choice": str, "Path": str, "IntRange": int, "FloatRange": float}
    return LibraryModule(
        "click",
        {
            "INT": int,
            "FLOAT": float,
            "STRING": str,
            "BOOL": bool,
            **{name: _giving(kind) for name, kind in kinds.items()},
            **dict.fromkeys(("argument", "option"), _parameter),
            **dict.fromkeys(("command", "group"), _command),
            **dict.fromkeys(("help_option", "version_option", "confirmation_option"), no_decoration),
            "Group": Command,
            "get_current_context": lambda silent=False: running_context(),
            "pass_context": _passing(lambda context: context),
            "pass_obj": _passing(lambda context: find_attribute(context, "obj")),
            "make_pass_decorator": lambda kind, ensure=False: _passing(
                lambda context: call(find_attribute(context, "ensure_object"), kind)
            ),
        },
    )
