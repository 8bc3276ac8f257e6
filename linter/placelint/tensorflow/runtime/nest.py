"""Nested lists, tuples and dicts."""

from __future__ import annotations

from collections.abc import Callable

from placelint.interpreter.modelling import MORE, Unknown, Value, call, current, more, sources_of
from placelint.tensorflow.runtime.registry import models


def _children(structure: Value) -> list[Value]:
    if not isinstance(structure, dict):
        return list(structure)
    return [dict.__getitem__(structure, key) for key in _keys(structure)]


def _keys(mapping: dict[Value, Value]) -> list[Value]:
    keys = list(dict.keys(mapping))
    return sorted(keys) if all(isinstance(key, str) for key in keys) else keys


def _is_nested(value: Value) -> bool:
    return isinstance(value, list | tuple | dict)


def leaves(structure: Value) -> list[Value]:
    found, pending = [], [structure]
    while pending:
        item = pending.pop()
        if _is_nested(item):
            current().spend(1 + len(item) // 16)
            pending += reversed(_children(item))
        else:
            found.append(item)
    return found


def map_leaves(change: Callable[[Value], Value], structure: Value) -> Value:
    if not _is_nested(structure):
        return structure if structure is MORE else change(structure)
    current().spend(1 + len(structure) // 16)
    items = [map_leaves(change, item) for item in _children(structure)]
    if isinstance(structure, dict):
        changed = dict(zip(_keys(structure), items, strict=True))
        return {key: changed[key] for key in dict.keys(structure)}
    if isinstance(structure, list):
        return items
    return tuple.__new__(type(structure), items)


@models("nest.flatten")
def _flatten(structure: Value) -> list[Value]:
    return [structure.derive("a leaf", "[]"), more()] if isinstance(structure, Unknown) else leaves(structure)


@models("nest.is_nested", "python.util.nest.is_sequence")
def _is_structure(seq: Value) -> Value:
    return seq.derive("is nested") if isinstance(seq, Unknown) else _is_nested(seq)


@models("nest.map_structure")
def _map_structure(func: Value, structure: Value) -> Value:
    first, *others = structure
    if any(isinstance(each, Unknown) for each in structure):
        parts = [
            each.derive("a leaf", "[]") if isinstance(each, Unknown) else leaves(each)[0]
            for each in structure
        ]
        return Unknown("a mapped structure", sources_of([call(func, *parts)]))
    rest = [iter(leaves(other)) for other in others]
    return map_leaves(lambda leaf: call(func, leaf, *(next(each, more()) for each in rest)), first)


@models("nest.pack_sequence_as")
def _pack_sequence_as(structure: Value, flat_sequence: Value) -> Value:
    if isinstance(structure, Unknown) or len(leaves(structure)) != len(flat_sequence):
        return Unknown("a packed structure")
    items = iter(flat_sequence)
    return map_leaves(lambda _: next(items), structure)
