"""`math`, `string`, `ast.literal_eval`, `json`, and the functions that reorder a list in place."""

from __future__ import annotations

import json
import math
import string

from placelint.interpreter import items, text
from placelint.interpreter.builtins import literal
from placelint.interpreter.calls import pure
from placelint.interpreter.iteration import collect
from placelint.interpreter.machine import current
from placelint.interpreter.operators import binary
from placelint.interpreter.values import PRIMITIVES, Unknown, Value, is_open, more, unknown_from
from placelint.models.python.library import PythonLibrary
from placelint.models.python.namespaces import LibraryModule
from placelint.source import HOLE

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


def string_module(_library: PythonLibrary) -> LibraryModule:
    names = ("ascii_letters", "ascii_lowercase", "ascii_uppercase", "digits", "punctuation", "whitespace")
    return LibraryModule("string", {name: getattr(string, name) for name in names})


def _as_data(value: Value) -> Value:
    """Plain JSON data, in which a hole stands for each part that is unknown."""
    current().spend(1 + len(value) // 200 if isinstance(value, str) else 1)
    if isinstance(value, dict) and all(type(key) in PRIMITIVES for key in dict.keys(value)):
        return {key: _as_data(item) for key, item in dict.items(value)}
    if isinstance(value, list | tuple) and not is_open(value):
        return [_as_data(item) for item in collect(value)]
    return value if isinstance(value, str | int | float | None) else HOLE


def _from_data(value: Value) -> Value:
    if isinstance(value, dict):
        return {key: _from_data(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_from_data(item) for item in value]
    return Unknown("a value in JSON") if value == HOLE else value


def _dumps(obj: Value, **options: Value) -> Value:
    layout: dict[str, Value] = {name: options[name] for name in ("sort_keys",) if name in options}
    if options.get("separators") == (",", ":"):
        layout["separators"] = (",", ":")
    if options.get("indent") in (1, 2, 4):
        layout["indent"] = options["indent"]
    try:
        return text.join([json.dumps(_as_data(obj), ensure_ascii=False, **layout)])
    except (TypeError, ValueError) as error:
        return current().fail(error)


def _loads(s: Value, **options: Value) -> Value:
    if not isinstance(s, str) or options:
        return unknown_from("json.loads()", s)
    current().spend(len(s) // 20)
    try:
        return _from_data(json.loads(s))
    except ValueError as error:
        return Unknown("json.loads()") if HOLE in s else current().fail(ValueError(str(error)))


def json_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule("json", {"dumps": _dumps, "loads": _loads, "JSONDecodeError": ValueError})


def random_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule("random", {"shuffle": lambda x, *_: items.forget_items(x)})


def _rearrange(heap: Value, *added: Value) -> Value:
    result = unknown_from("heapq.item", heap, *added)
    if isinstance(heap, list):
        list.__init__(heap, [Unknown("an item", result.sources), more()])
    return result


def heapq_module(_library: PythonLibrary) -> LibraryModule:
    names = ("heapify", "heappop", "heappush", "heappushpop", "heapreplace")
    return LibraryModule("heapq", dict.fromkeys(names, _rearrange))
