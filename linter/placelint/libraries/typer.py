"""`typer`, which makes a command's parameters from its function's signature."""

from __future__ import annotations

import ast
from collections.abc import Callable

from placelint.interpreter.modelling import (
    NOTHING,
    Imported,
    Model,
    Unknown,
    UserFunction,
    Value,
    apply,
    call,
    exit_program,
    find_attribute,
)
from placelint.libraries.commands import Command, CommandParameter, declared, running_context
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary

_KINDS = {"int": int, "float": float, "str": str, "bool": bool}
_TRANSPARENT = ("Annotated", "Optional", "List", "list")


class Option(Model):
    """What `typer.Option` returns."""

    def __init__(self, default: Value = ..., *declarations: Value, **settings: Value) -> None:
        self.default_, self.settings_ = settings.pop("default_factory", default), settings
        self.declarations_ = [each for each in declarations if isinstance(each, str)]


class Argument(Option):
    """What `typer.Argument` returns."""


def _last_name(node: ast.expr) -> str:
    return node.attr if isinstance(node, ast.Attribute) else node.id if isinstance(node, ast.Name) else ""


def _annotations(function: UserFunction) -> dict[str, ast.expr]:
    """The lowered tree has none, so they are read from the text."""
    try:
        definition = ast.parse(function.site.text).body[0]
    except (SyntaxError, RecursionError):
        return {}
    arguments = ast.walk(definition.args) if isinstance(definition, ast.FunctionDef) else ()
    return {each.arg: each.annotation for each in arguments if isinstance(each, ast.arg) and each.annotation}


def _from_annotation(marker: ast.Call, default: Value) -> Option:
    """`Annotated[int, typer.Option("--gpus")]`, where the first word is no default."""
    flags = [each.value for each in marker.args if isinstance(each, ast.Constant)]
    settings = {
        each.arg: each.value.value
        if isinstance(each.value, ast.Constant)
        else Unknown(Imported("typer.setting"))
        for each in marker.keywords
        if each.arg
    }
    return (Argument if _last_name(marker.func) == "Argument" else Option)(default, *flags, **settings)


def _parameter(function: UserFunction, name: str, annotation: ast.expr | None) -> CommandParameter:
    info, is_list = function.defaults.get(name, ...), False
    while isinstance(annotation, ast.BinOp | ast.Subscript):
        if isinstance(annotation, ast.BinOp):  # `int | None`.
            annotation = annotation.left
        elif _last_name(annotation.value) in _TRANSPARENT:
            is_list |= _last_name(annotation.value).lower() == "list"
            annotation, *others = (
                annotation.slice.elts if isinstance(annotation.slice, ast.Tuple) else [annotation.slice]
            )
            info = next((_from_annotation(each, info) for each in others if isinstance(each, ast.Call)), info)
        else:
            break
    info = info if isinstance(info, Option) else Argument() if info is ... else Option(info)
    kind: Value = None
    if annotation is not None:
        written = _last_name(annotation)
        kind = _KINDS.get(written) or function.module.get(written)
        kind = kind if isinstance(kind, type) else Unknown(Imported("typer.type"))
    kind = info.settings_.get("parser", info.settings_.get("click_type", kind))
    default = None if info.default_ is ... else info.default_
    settings = {**info.settings_, "type": kind, "default": default, "required": info.default_ is ...}
    if (callback := settings.pop("callback", None)) is not None:
        takes_one = type(callback) is UserFunction and len(callback.parameters) == 1
        settings["callback"] = lambda _context, _parameter, value: (
            call(callback, value) if takes_one else Unknown(Imported("typer.callback"))
        )
    if isinstance(info, Argument):
        return CommandParameter(name, [], {**settings, "nargs": -1 if is_list else 1})
    flag, is_switch = name.lower().replace("_", "-"), kind is bool or (kind is None and type(default) is bool)
    flags = info.declarations_ or [f"--{flag}/--no-{flag}" if is_switch else f"--{flag}"]
    return declared([*flags, name], {**settings, "is_flag": is_switch, "multiple": is_list})


def _command(callback: Value, **settings: Value) -> Command:
    function = callback
    while (
        isinstance(inner := find_attribute(function, "__wrapped__"), UserFunction) and inner is not function
    ):
        function = inner
    command = Command(callback=callback, **settings)
    if type(function) is UserFunction:
        annotations = _annotations(function)
        contexts = [name for name, each in annotations.items() if _last_name(each) == "Context"]
        names = [name for name, _, _ in function.parameters if name not in contexts]
        command.parameters_ = [_parameter(function, name, annotations.get(name)) for name in names]
        command.callback = lambda **values: apply(
            callback, (), values | dict.fromkeys(contexts, running_context())
        )
    return command


class Typer(Model):
    """`typer.Typer`. With one command and no callback it is that command, and otherwise a group."""

    def __init__(self, *, name: Value = None, callback: Value = None, **settings: Value) -> None:
        self._name, self._callback, self._settings = name, callback, settings
        self._commands: dict[Value, tuple[Value, Value]] = {}  # Each function, with its context's settings.
        self._groups: list[tuple[Value, Typer]] = []

    def command(self, name: Value = None, **settings: Value) -> Callable[[Value], Value]:
        def decorate(function: Value) -> Value:
            own = find_attribute(function, "__name__")
            key = name or (own.lower().replace("_", "-") if isinstance(own, str) else own)
            self._commands[key] = function, settings.get("context_settings")
            return function

        return decorate

    def callback(self, **settings: Value) -> Callable[[Value], Value]:
        def decorate(function: Value) -> Value:
            self._callback, self._settings = function, self._settings | settings
            return function

        return decorate

    def add_typer(self, typer_instance: Value, *, name: Value = NOTHING, **_settings: Value) -> None:
        if isinstance(typer_instance, Typer):
            self._groups.append((typer_instance._name if name is NOTHING else name, typer_instance))
        else:
            self._commands[name] = typer_instance, None

    def _own_commands(self) -> dict[Value, Value]:
        return {
            name: _command(function, context_settings=context)
            for name, (function, context) in self._commands.items()
        }

    def _group(self) -> Command:
        group = _command(self._callback, **self._settings)
        group.commands = self._own_commands()
        for name, inner in self._groups:
            group.commands |= inner._group().commands if name is None else {name: inner._group()}
        return group

    def __call__(self, *arguments: Value, **settings: Value) -> Value:
        is_single = len(self._commands) == 1 and self._callback is None and not self._groups
        if not is_single:
            return self._group()(*arguments, **settings)
        [(function, context)] = self._commands.values()
        context = self._settings.get("context_settings") if context is None else context
        return _command(function, context_settings=context)(*arguments, **settings)


def typer_module(_library: PythonLibrary) -> LibraryModule:
    members = {"Argument": Argument, "Option": Option, "Typer": Typer}
    exits: dict[str, Value] = {"Exit": lambda code=0: exit_program(code), "Abort": lambda: exit_program(1)}
    return LibraryModule("typer", {**members, **exits, "run": lambda function: _command(function)()})
