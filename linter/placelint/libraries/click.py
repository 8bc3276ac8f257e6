"""`click`: the decorators that make commands and groups of functions."""

from __future__ import annotations

from collections.abc import Callable

from placelint.interpreter.modelling import (
    FUNCTIONS,
    Declined,
    Model,
    Unknown,
    UserFunction,
    Value,
    apply,
    call,
    collect,
    find_attribute,
    is_user_class,
    is_vague,
)
from placelint.libraries import commands
from placelint.libraries.commands import CommandParameter, declared, running_context
from placelint.libraries.namespaces import LibraryModule, no_decoration
from placelint.libraries.packages import PythonLibrary

_PARAMETERS = "click parameters"  # Not an identifier, so the user's code cannot collide with it.
_PARSING_METHODS = ("__call__", "invoke", "main", "make_context", "parse_args")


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


def _may_change_values(cls: Value) -> bool:
    """Most classes of commands only find subcommands or format the help."""
    if not isinstance(cls, type):
        return cls is not None and not (isinstance(cls, Unknown) and cls.origin.is_within("click"))
    return any(name in vars(base) for base in cls.__mro__ if is_user_class(base) for name in _PARSING_METHODS)


def _command(name: Value = None, cls: Value = None, parent: Value = None, **settings: Value) -> Value:
    def decorate(name: Value, function: Value) -> Value:
        parameters, own = _parameters_of(function), find_attribute(function, "__name__")
        command = Command(
            name or (own.lower().replace("_", "-") if isinstance(own, str) else own),
            callback=function,
            **settings,
        )
        command.parameters_, command.hides_values_ = parameters, _may_change_values(cls)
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


def _choice(choices: Value, case_sensitive: Value = True) -> Value:
    def declared_spelling(word: str) -> Value:
        names = [each for each in collect(choices) if isinstance(each, str)]
        return next((each for each in names if each.casefold() == word.casefold()), Unknown("a choice"))

    return str if case_sensitive is True else declared_spelling


def _range(kind: type, /, min: Value = None, max: Value = None, clamp: Value = False, **_: Value) -> Value:
    def clamped(word: str) -> Value:
        number = call(kind, word)
        number = number if min is None else call(FUNCTIONS["max"], number, min)
        return number if max is None else call(FUNCTIONS["min"], number, max)

    return kind if clamp is False else clamped


def click_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule(
        "click",
        {
            "INT": int,
            "FLOAT": float,
            "STRING": str,
            "BOOL": bool,
            "Choice": _choice,
            "Path": lambda *_, **__: str,
            "IntRange": lambda *bounds, **options: _range(int, *bounds, **options),
            "FloatRange": lambda *bounds, **options: _range(float, *bounds, **options),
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
