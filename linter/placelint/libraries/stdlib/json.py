"""`json`, on text and data that may be partly unknown, such as a `TF_CONFIG` with unknown hosts."""

from __future__ import annotations

import json

from placelint.interpreter import modelling
from placelint.interpreter.modelling import (
    PRIMITIVES,
    Imported,
    Unknown,
    Value,
    call,
    collect,
    current,
    is_open,
    library_result,
    unknown_from,
)
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary
from placelint.source import HOLE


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
        return unknown_from(Imported("json.loads").result(), s)
    current().spend(len(s) // 20)
    try:
        data = json.loads(s)
    except ValueError as error:
        return library_result("json.loads") if HOLE in s else current().fail(ValueError(str(error)))
    return _from_data(data, object_hook)


def json_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule("json", {"dumps": _dumps, "loads": _loads, "JSONDecodeError": ValueError})
