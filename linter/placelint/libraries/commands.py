"""`gin`, `click` and `fire`, which supply a function's arguments from outside the program."""

from __future__ import annotations

from collections.abc import Callable

from placelint.interpreter.modelling import (
    ANY_KEYWORDS,
    Function,
    Model,
    Unknown,
    Value,
    apply,
    exit_program,
    is_user_class,
)
from placelint.libraries.namespaces import LibraryModule, unchanged
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.argparse import ArgumentParser
from placelint.libraries.stdlib.contextlib import NullContext
from placelint.libraries.stdlib.functools import Wrapper
from placelint.syntax.tree import KEYWORD_ONLY, POSITIONAL

_OPTIONS = "click options"  # Not an identifier, so the user's code cannot collide with it.


def _configured(target: Value) -> Value:
    """A configuration file may set any argument that the caller leaves out."""
    if isinstance(target, type) and is_user_class(target):
        target.__init__ = _configured(target.__init__)  # type: ignore[misc]
        return target
    if type(target) not in (Function, Wrapper):
        return target
    return Wrapper(
        lambda *arguments, **named: apply(target, arguments, {**named, ANY_KEYWORDS: None}), target
    )


def _configurable(name_or_fn: Value = None, *_arguments: Value, **_options: Value) -> Value:
    return _configured if name_or_fn is None or isinstance(name_or_fn, str) else _configured(name_or_fn)


def _register(name_or_fn: Value = None, *_arguments: Value, **_options: Value) -> Value:
    return unchanged if name_or_fn is None or isinstance(name_or_fn, str) else name_or_fn


def gin_module(_library: PythonLibrary) -> LibraryModule:
    members = {
        **dict.fromkeys(("config_scope", "unlock_config"), lambda *_: NullContext(Unknown("gin.scope"))),
        "configurable": _configurable,
        "constants_from_enum": _register,
        "register": _register,
    }
    tf = LibraryModule("gin.tf", members)
    return LibraryModule("gin", {**members, "config": LibraryModule("gin.config", members), "tf": tf})


def _add_option(parser: ArgumentParser, names: list[str], default: Value, **settings: Value) -> None:
    kind = settings.pop("type", type(default) if type(default) in (int, float) else None)
    if isinstance(default, bool):
        settings["action"] = "store_true"
    else:
        settings["type"] = kind if kind in (None, int, float, str) else Unknown("click.type")
    parser.add_argument(*names, default=default, **settings)


class Command(Model):
    def __init__(self, callback: Value) -> None:
        self.callback = callback

    def __call__(self, args: Value = None, **_settings: Value) -> None:
        parser, keywords = ArgumentParser(), {}
        for names, settings in getattr(self.callback, "attributes", {}).get(_OPTIONS, ()):
            flags = [name.partition("/")[0] for name in names if name.startswith("-")]
            dest = next((name.replace("-", "_").lower() for name in names if not name.startswith("-")), None)
            is_flag = settings.get("is_flag") is True or "/" in names[0]
            default = settings.get("default", False if is_flag else None)
            if callable(default) or settings.keys() & {"callback", "count", "multiple", "nargs", "prompt"}:
                default = Unknown("click.option")
            required = settings.get("required", not flags and default is None)
            typed = {"type": settings["type"]} if "type" in settings else {}
            _add_option(parser, flags or [f"--{dest}"], default, dest=dest, required=required, **typed)
            if not flags:
                keywords[str(dest)] = Unknown(f"the argument {dest}")
        apply(self.callback, (), {**vars(parser.parse_args(args)), **keywords})
        exit_program()


def _option(*names: Value, **settings: Value) -> Callable[[Value], Value]:
    def decorate(function: Value) -> Value:
        if type(function) is not Function:
            return Unknown("click.option()")
        function.attributes.setdefault(_OPTIONS, []).append((names, settings))
        return function

    return decorate


def _command(name: Value = None, **_settings: Value) -> Value:
    def decorate(function: Value) -> Value:
        return Command(function) if type(function) is Function else function

    return decorate(name) if type(name) is Function else decorate


def click_module(_library: PythonLibrary) -> LibraryModule:
    types = {"INT": int, "FLOAT": float, "STRING": str}
    return LibraryModule("click", {**types, "argument": _option, "command": _command, "option": _option})


def _fire(component: Value = None, *_arguments: Value, **_options: Value) -> Value:
    if type(component) is not Function:
        return Unknown("fire.Fire()")
    parser = ArgumentParser()
    for name, kind, _ in component.parameters:
        if kind in (POSITIONAL, KEYWORD_ONLY):
            default = component.defaults.get(name, Unknown(f"the argument {name}"))
            kind = type(default) if type(default) in (int, float, str) else Unknown("fire.literal")
            flags = sorted({f"--{name}", "--" + name.replace("_", "-")})
            parser.add_argument(*flags, dest=name, default=default, type=kind, nargs="?", const=True)
    parsed, spare = parser.parse_known_args()
    return apply(component, (), {ANY_KEYWORDS: None} if spare else vars(parsed))


def fire_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule("fire", {"Fire": _fire})
