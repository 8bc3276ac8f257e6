"""`math`, `string`, `shlex`, `ast.literal_eval` and `json`."""

from __future__ import annotations

import json
import math
import re
import shlex
import string

from placelint.interpreter import modelling
from placelint.interpreter.modelling import (
    PRIMITIVES,
    Model,
    Unknown,
    Value,
    binary,
    call,
    collect,
    current,
    is_open,
    is_vague,
    literal,
    pure,
    unknown_from,
    update,
)
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary
from placelint.source import HOLE

_PLACEHOLDER = re.compile(r"\$(\$|\w+|\{\w+\})", re.ASCII)
_UNBOUNDED = frozenset({"comb", "dist", "factorial", "fsum", "lcm", "perm", "prod", "sumprod"})


def _product(iterable: Value, start: Value = 1) -> Value:
    for factor in collect(iterable):
        start = binary("*", start, factor)
    return start


def math_module(_library: PythonLibrary) -> LibraryModule:
    members = {
        name: pure(value) if callable(value) else value
        for name, value in vars(math).items()
        if name[0] != "_" and name not in _UNBOUNDED
    }
    return LibraryModule("math", {**members, "prod": _product})


def ast_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule("ast", {"literal_eval": literal})


class Template(Model):
    def __init__(self, template: Value) -> None:
        self.template = template

    def substitute(self, mapping: Value = (), /, **keywords: Value) -> str:
        if type(self) is not Template or not isinstance(self.template, str) or is_vague(self.template):
            return HOLE
        values = update({}, [mapping], keywords)
        parts = _PLACEHOLDER.split(self.template)
        current().spend(len(parts))
        parts[1::2] = [
            "$" if name == "$" else modelling.to_text(modelling.get_item(values, name.strip("{}")))
            for name in parts[1::2]
        ]
        return modelling.join(parts)


def shlex_module(_library: PythonLibrary) -> LibraryModule:
    def split(s: Value, comments: Value = False, posix: Value = True) -> Value:
        current().spend(len(s) // 4 if isinstance(s, str) else 0)
        return pure(shlex.split)(s, comments, posix) if isinstance(s, str) else Unknown("shlex.split()")

    return LibraryModule("shlex", {"split": split})


def string_module(_library: PythonLibrary) -> LibraryModule:
    names = ("ascii_letters", "ascii_lowercase", "ascii_uppercase", "digits", "punctuation", "whitespace")
    return LibraryModule("string", {"Template": Template, **{name: getattr(string, name) for name in names}})


def _as_data(value: Value) -> Value:
    """Plain JSON data, in which a hole stands for each part that is unknown."""
    current().spend(1 + len(value) // 200 if isinstance(value, str) else 1)
    if isinstance(value, dict) and all(type(key) in PRIMITIVES for key in dict.keys(value)):
        return {key: _as_data(item) for key, item in dict.items(value)}
    if isinstance(value, list | tuple) and not is_open(value):
        return [_as_data(item) for item in collect(value)]
    return value if isinstance(value, str | int | float | None) else HOLE


def _from_data(value: Value, hook: Value) -> Value:
    if isinstance(value, dict):
        mapping = {key: _from_data(item, hook) for key, item in value.items()}
        return mapping if hook is None else call(hook, mapping)
    if isinstance(value, list):
        return [_from_data(item, hook) for item in value]
    return Unknown("a value in JSON") if value == HOLE else value


def _dumps(obj: Value, **options: Value) -> Value:
    layout: dict[str, Value] = {name: options[name] for name in ("sort_keys",) if name in options}
    if options.get("separators") == (",", ":"):
        layout["separators"] = (",", ":")
    if options.get("indent") in (1, 2, 4):
        layout["indent"] = options["indent"]
    try:
        return modelling.join([json.dumps(_as_data(obj), ensure_ascii=False, **layout)])
    except (TypeError, ValueError) as error:
        return current().fail(error)


def _loads(s: Value, *, object_hook: Value = None, **options: Value) -> Value:
    if not isinstance(s, str) or options:
        return unknown_from("json.loads()", s)
    current().spend(len(s) // 20)
    try:
        data = json.loads(s)
    except ValueError as error:
        return Unknown("json.loads()") if HOLE in s else current().fail(ValueError(str(error)))
    return _from_data(data, object_hook)


def json_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule("json", {"dumps": _dumps, "loads": _loads, "JSONDecodeError": ValueError})
