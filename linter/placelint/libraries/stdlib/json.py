"""`json`, on text and data that may be partly unknown, such as a `TF_CONFIG` with unknown hosts."""

from __future__ import annotations

import json
from collections.abc import Callable

from placelint.interpreter import modelling
from placelint.interpreter.modelling import (
    PRIMITIVES,
    Imported,
    Value,
    call,
    collect,
    current,
    is_open,
    unknown_from,
)
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.settings.parsing import load, text_of
from placelint.libraries.stdlib.io import File
from placelint.source import HOLE


def _as_data(value: Value) -> Value:
    """Plain JSON data, in which a hole stands for each part that is unknown."""
    current().spend(1 + len(value) // 200 if isinstance(value, str) else 1)
    if isinstance(value, dict) and all(type(key) in PRIMITIVES for key in dict.keys(value)):
        return {key: _as_data(item) for key, item in dict.items(value)}
    if isinstance(value, list | tuple) and not is_open(value):
        return [_as_data(item) for item in collect(value)]
    return value if isinstance(value, str | int | float | None) else HOLE


def _through_hook(value: Value, hook: Callable[[dict[Value, Value]], Value]) -> Value:
    if isinstance(value, dict):
        return hook({key: _through_hook(item, hook) for key, item in value.items()})
    return [_through_hook(item, hook) for item in value] if isinstance(value, list) else value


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


def load_json(
    s: Value, *, object_hook: Value = None, object_pairs_hook: Value = None, **options: Value
) -> Value:
    """`load` and `loads`."""
    text = text_of(s)
    if text is None or options.keys() - {"encoding"}:
        current().unseen_calls += 1  # It may raise.
        return unknown_from(Imported("json.loads").result(), None if isinstance(s, File) else s)
    data = load(text, "JSON", json.loads, "json.loads")
    if object_pairs_hook is not None:
        return _through_hook(data, lambda mapping: call(object_pairs_hook, list(mapping.items())))
    return data if object_hook is None else _through_hook(data, lambda mapping: call(object_hook, mapping))


def json_module(_library: PythonLibrary) -> LibraryModule:
    members = {"dumps": _dumps, "load": load_json, "loads": load_json, "JSONDecodeError": ValueError}
    return LibraryModule("json", {**members, "decoder": LibraryModule("json.decoder", members)})


simplejson_module = ujson_module = json_module
