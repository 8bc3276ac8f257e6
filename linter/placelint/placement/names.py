"""TensorFlow's operations on device names, extended to names with unknown fields.

Each result covers every filling of those fields for which the operation succeeds.
"""

from __future__ import annotations

from placelint.graph.devices import UNKNOWN, DeviceName
from placelint.graph.placer_rules import PLACER_RULES


def may_be_compatible(a: DeviceName, b: DeviceName, version: str) -> bool:
    """Whether a resource edge can join the two names."""
    if PLACER_RULES[version].resource_edges_need_specialisation:
        return _may_specialise(a, b) or _may_specialise(b, a)
    return a.matches(b)


def surely_compatible(a: DeviceName, b: DeviceName, version: str) -> bool:
    if PLACER_RULES[version].resource_edges_need_specialisation:
        return _surely_specialises(a, b) or _surely_specialises(b, a)
    return surely_merges(a, b, soft=False)


def _may_specialise(more: DeviceName, less: DeviceName) -> bool:
    return all(y in (None, UNKNOWN) or x in (y, UNKNOWN) for x, y in zip(more, less, strict=True))


def _surely_specialises(more: DeviceName, less: DeviceName) -> bool:
    return all(y is None or x == y != UNKNOWN for x, y in zip(more, less, strict=True))


def _surely_agree(x: object, y: object) -> bool:
    return x is None or y is None or x == y != UNKNOWN


def address(name: DeviceName) -> DeviceName:
    return name._replace(type=None, id=None)


def surely_merges(a: DeviceName, b: DeviceName, *, soft: bool) -> bool:
    return all(map(_surely_agree, address(a) if soft else a, b))


def merge(a: DeviceName, b: DeviceName, *, soft: bool = False) -> DeviceName | None:
    """The fields of both, or None if they clash. Soft placement forgets a type or id that clashes."""
    if not (address(a) if soft else a).matches(b):
        return None
    merged = DeviceName._make(
        x if y is None or (y == UNKNOWN and x is not None) else y for x, y in zip(a, b, strict=True)
    )
    if soft and not _surely_agree(a.type, b.type):
        if UNKNOWN not in (a.type, b.type):
            return address(merged)
        return merged._replace(type=UNKNOWN, id=None if merged.id is None else UNKNOWN)
    if soft and not _surely_agree(a.id, b.id):
        return merged._replace(id=UNKNOWN if UNKNOWN in (a.id, b.id) else None)
    return merged


def may_equal(a: DeviceName, b: DeviceName) -> bool:
    return all(x == y or UNKNOWN in (x, y) for x, y in zip(a, b, strict=True))


def either(a: DeviceName, b: DeviceName) -> DeviceName:
    """A name that may be one or the other."""
    return DeviceName._make(x if x == y else UNKNOWN for x, y in zip(a, b, strict=True))


def loosest(name: DeviceName) -> DeviceName:
    """The filling that the most devices match."""
    return DeviceName._make(None if field == UNKNOWN else field for field in name)
