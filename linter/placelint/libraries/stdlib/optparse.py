"""`optparse`."""

from __future__ import annotations

from placelint.interpreter.modelling import Model, Unknown, Value
from placelint.libraries.namespaces import LibraryModule, nothing
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.argparse import ArgumentParser

_TYPES = {"int": int, "long": int, "float": float, "str": str, "string": str, "choice": str}


class OptionParser(Model):
    def __init__(self, *_arguments: Value, **settings: Value) -> None:
        self._parser = ArgumentParser()
        if "option_list" in settings:
            self._escape_()

    def _escape_(self) -> None:
        self._parser._escape_()

    def add_option(self, *names: Value, **settings: Value) -> Value:
        if isinstance(settings.get("type"), str):
            settings["type"] = _TYPES.get(settings["type"], Unknown("optparse.type"))
        if settings.get("action") == "callback":
            settings |= {"action": Unknown("optparse.callback")}
        elif settings.get("action") in ("store_true", "store_false"):
            # Unlike argparse, it has no default unless this or another option for its `dest` gives one.
            settings.setdefault("default", self._parser.get_default(settings.get("dest")))
        if "default" in settings and "dest" in settings:
            self._parser.set_defaults(**{settings["dest"]: settings["default"]})
        return self._parser.add_argument(*names, **settings)

    def set_defaults(self, **defaults: Value) -> None:
        self._parser.set_defaults(**defaults)

    def parse_args(self, args: Value = None, values: Value = None) -> Value:
        return self._parser.parse_known_args(args, values)

    def error(self, msg: Value = None) -> None:
        self._parser.error(msg)

    add_option_group = print_help = nothing


def optparse_module(_library: PythonLibrary) -> LibraryModule:
    def group(parser: Value, *_arguments: Value, **_settings: Value) -> Value:
        return parser

    return LibraryModule("optparse", {"OptionParser": OptionParser, "OptionGroup": group})
