"""`click`: a command calls its function with the values of its options, then exits."""

from __future__ import annotations

from collections.abc import Callable

from placelint.interpreter.modelling import (
    Function,
    Imported,
    Model,
    Setting,
    Unknown,
    Value,
    apply,
    exit_program,
    library_result,
)
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.argparse import ArgumentParser

_OPTIONS = "click options"  # Not an identifier, so the user's code cannot collide with it.


def _add_option(parser: ArgumentParser, names: list[str], default: Value, **settings: Value) -> None:
    kind = settings.pop("type", type(default) if type(default) in (int, float) else None)
    if isinstance(default, bool):
        settings["action"] = "store_true"
    else:
        settings["type"] = kind if kind in (None, int, float, str) else Unknown(Imported("click.type"))
    parser.add_argument(*names, default=default, **settings)


class Command(Model):
    """What `@click.command` makes of a function."""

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
                default = Unknown(Imported("click.option"))
            required = settings.get("required", not flags and default is None)
            typed = {"type": settings["type"]} if "type" in settings else {}
            _add_option(parser, flags or [f"--{dest}"], default, dest=dest, required=required, **typed)
            if not flags:
                keywords[str(dest)] = Unknown(Setting("argument", str(dest)))
        apply(self.callback, (), {**vars(parser.parse_args(args)), **keywords})
        exit_program()


def _option(*names: Value, **settings: Value) -> Callable[[Value], Value]:
    def decorate(function: Value) -> Value:
        if type(function) is not Function:
            return library_result("click.option")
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
