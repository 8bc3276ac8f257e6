"""Walks nested lists, tuples and dicts in the order that TensorFlow flattens them."""

from __future__ import annotations

from collections.abc import Callable

from placelint.interpreter.modelling import MORE, Value, current

_NESTED = (list, tuple, dict)


def _children(structure: Value) -> list[Value]:
    if not isinstance(structure, dict):
        return list(structure)
    return [dict.__getitem__(structure, key) for key in _keys(structure)]


def _keys(mapping: dict[Value, Value]) -> list[Value]:
    keys = list(dict.keys(mapping))
    return sorted(keys) if all(isinstance(key, str) for key in keys) else keys


def is_nested(value: Value) -> bool:
    return isinstance(value, _NESTED)


def leaves(structure: Value) -> list[Value]:
    if not isinstance(structure, _NESTED):
        return [structure]
    found: list[Value] = []
    pending: list[Value] = [structure]
    spend = current().spend
    while pending:
        item = pending.pop()
        if isinstance(item, _NESTED):
            spend(1 + len(item) // 16)
            pending += _children(item)[::-1]
        else:
            found.append(item)
    return found


def map_leaves(change: Callable[[Value], Value], structure: Value) -> Value:
    if not isinstance(structure, _NESTED):
        return structure if structure is MORE else change(structure)
    current().spend(1 + len(structure) // 16)
    items = [map_leaves(change, item) for item in _children(structure)]
    if isinstance(structure, dict):
        changed = dict(zip(_keys(structure), items, strict=True))
        return {key: changed[key] for key in dict.keys(structure)}
    if isinstance(structure, list):
        return items
    return tuple.__new__(type(structure), items)
