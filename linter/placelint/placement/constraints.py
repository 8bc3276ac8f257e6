"""What a colocation group demands of its device, and how two groups' demands combine."""

from __future__ import annotations

from functools import lru_cache, reduce
from typing import Final, NamedTuple

from placelint.graph.devices import UNSET, DeviceName
from placelint.graph.nodes import Kernels
from placelint.placement import names

COMPOSITE: Final = "COMPOSITE"
_TYPE_ORDER = {"GPU": 0, "CPU": 1, "XLA_CPU": 2}
_memoised = lru_cache(maxsize=8192)


class Constraint(NamedTuple):
    """What TensorFlow's `Member` holds for the root of a colocation group."""

    types: Kernels  # The device types that every member supports, best first.
    exact_types: bool = True  # If not, the true types are some of `types`, in any order.
    requested: DeviceName = UNSET  # Specialises the next two.
    resource: DeviceName = UNSET
    assigned: DeviceName = UNSET
    # Soft placement may have dropped a tie, so this may be several groups. The fields cover them all.
    maybe_split: bool = False


def type_rank(kind: str | None) -> int:
    return _TYPE_ORDER.get(kind or "", len(_TYPE_ORDER))


def by_preference(types: Kernels) -> Kernels:
    return tuple(sorted(types, key=lambda entry: (-entry[1], type_rank(entry[0]), entry[0])))


def shared_types(a: Kernels, b: Kernels) -> Kernels:
    """The types in both. Priorities survive unless the two sides rank the types differently."""
    ours = tuple(entry for entry in a if entry[0] in dict(b))
    theirs = tuple(entry for entry in b if entry[0] in dict(a))
    if not any(priority for _, priority in ours):
        return theirs
    if not any(priority for _, priority in theirs) or list(dict(ours)) == list(dict(theirs)):
        return ours
    return by_preference(tuple((kind, 0) for kind, _ in ours))


def _merge_names(a: Constraint, b: Constraint, soft: bool) -> Constraint | None:
    assigned = names.merge(a.assigned, b.assigned)
    resource = names.merge(a.resource, b.resource)
    requested = names.merge(a.requested, b.requested, soft=soft)
    if assigned is None or resource is None or requested is None:
        return None
    if soft:
        firm = assigned.overlay(resource)
        requested = requested.overlay(DeviceName(type=firm.type, id=firm.id))
    return a._replace(requested=requested, resource=resource, assigned=assigned)


@_memoised
def colocate(a: Constraint, b: Constraint, soft: bool) -> Constraint | None:
    """The constraint of the two groups as one, or None if they cannot be one."""
    merged = _merge_names(a, b, soft)
    types = shared_types(a.types, b.types)
    if merged is None or not types:
        return None
    return merged._replace(types=types, exact_types=a.exact_types and b.exact_types)


@_memoised
def colocate_softly(a: Constraint, b: Constraint) -> Constraint | None:
    """As `colocate`, for a tie that is dropped if it fails. None if it is surely dropped."""
    merged = colocate(a, b, True)
    if merged is None:
        return None
    holds = (
        merged.exact_types
        and names.surely_merges(a.assigned, b.assigned, soft=False)
        and names.surely_merges(a.resource, b.resource, soft=False)
        and names.surely_merges(a.requested, b.requested, soft=True)
    )
    left_over = [side for side in (a, b) if side.maybe_split or not holds]
    return reduce(_either, left_over, merged)._replace(maybe_split=bool(left_over))


def may_colocate_again(group: Constraint) -> Constraint:
    """The constraint after a soft tie within a group that may be split, whose parts it may join."""
    return colocate_softly(group, group) or group


def _either(a: Constraint, b: Constraint) -> Constraint:
    return Constraint(
        by_preference(tuple((dict(a.types) | dict(b.types)).items())),
        a.exact_types and b.exact_types and a.types == b.types,
        names.either(a.requested, b.requested),
        names.either(a.resource, b.resource),
        names.either(a.assigned, b.assigned),
    )


@_memoised
def cross_edge(
    source: Constraint, target: Constraint, soft: bool, version: str
) -> tuple[Constraint | None, bool]:
    """As `colocate`, for a resource edge. Also says whether the source surely overrode the request."""
    if not (
        names.may_be_compatible(source.assigned, target.assigned, version)
        and names.may_be_compatible(source.resource, target.resource, version)
    ):
        return None, False
    may_keep = names.may_be_compatible(source.requested, target.requested, version)
    outcomes = [colocate(source, target, soft)] if may_keep else []
    if not names.surely_compatible(source.requested, target.requested, version):
        overridden = source.requested.overlay(target.assigned).overlay(target.resource)
        outcomes.append(colocate(source, target._replace(requested=overridden), soft))
    possible = [outcome for outcome in outcomes if outcome is not None]
    return reduce(_either, possible) if possible else None, not may_keep


def leaves_composite(source: Constraint, target: Constraint) -> bool:
    """Whether an edge goes from a composite device to a physical one, and so ties nothing."""
    return source.requested.type == COMPOSITE and target.requested.type not in (None, COMPOSITE)


def limit(group: Constraint, inner: Constraint, soft: bool) -> Constraint | None:
    """The constraint of a group that a function's body holds to `inner`."""
    requested = names.merge(group.requested, inner.requested, soft=soft)
    resource = names.merge(group.resource, inner.resource)
    if requested is None or resource is None:
        return None
    return narrow(group._replace(requested=requested, resource=resource), inner.types, inner.exact_types)


def narrow(group: Constraint, types: Kernels, surely: bool) -> Constraint:
    """Keeps only `types`. TensorFlow ignores such a limit when it would leave no type."""
    if surely and group.exact_types and not group.maybe_split:
        return group._replace(types=shared_types(group.types, types) or group.types)
    return group._replace(exact_types=False)
