"""`tf.nest`."""

from __future__ import annotations

from placelint.interpreter.modelling import Declined, Unknown, Value, call, more, sources_of
from placelint.tensorflow.runtime.nest import is_nested, leaves, map_leaves
from placelint.tensorflow.runtime.registry import models


@models("nest.flatten")
def _flatten(structure: Value) -> list[Value]:
    return [structure.derive_item("a leaf"), more()] if isinstance(structure, Unknown) else leaves(structure)


@models("nest.is_nested", "python.util.nest.is_sequence")
def _is_structure(**given: Value) -> Value:
    """Its one parameter has a different name in each version."""
    seq = next(iter(given.values()), None)
    return seq.derive("is nested") if isinstance(seq, Unknown) else is_nested(seq)


@models("nest.map_structure")
def _map_structure(func: Value, structure: Value) -> Value:
    if not structure:
        raise Declined("no structure is given")
    first, *others = structure
    if any(isinstance(each, Unknown) for each in structure):
        if not all(map(leaves, structure)):
            raise Declined("an empty structure is mapped with an unknown one")
        parts = [
            each.derive_item("a leaf") if isinstance(each, Unknown) else leaves(each)[0] for each in structure
        ]
        return Unknown("a mapped structure", sources_of([call(func, *parts)]))
    rest = [iter(leaves(other)) for other in others]
    return map_leaves(lambda leaf: call(func, leaf, *(next(each, more()) for each in rest)), first)


@models("nest.pack_sequence_as")
def _pack_sequence_as(structure: Value, flat_sequence: Value) -> Value:
    if not isinstance(flat_sequence, list | tuple):
        raise Declined("the leaves are not a plain sequence")
    if isinstance(structure, Unknown) or len(leaves(structure)) != len(flat_sequence):
        return Unknown("a packed structure")
    items = iter(flat_sequence)
    return map_leaves(lambda _: next(items), structure)
