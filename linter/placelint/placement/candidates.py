"""The devices that satisfy a constraint, in the order that the placer prefers them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import islice, product
from typing import NamedTuple

from placelint.graph.devices import UNKNOWN, DeviceName, is_plugin_type
from placelint.graph.hardware import DeviceSet
from placelint.graph.nodes import Kernels
from placelint.graph.placer_rules import PLACER_RULES
from placelint.placement import names
from placelint.placement.constraints import COMPOSITE, Constraint, by_preference, type_rank

_XLA_TYPES = ("XLA_CPU", "XLA_GPU", "TPU")
# With more fillings than this, the device is called unknown without trying them.
_MAX_FILLINGS = 256


class Candidates(NamedTuple):
    """One list of devices for each way that a constraint's unknowns can turn out and still place."""

    lists: tuple[dict[DeviceName, None], ...]  # Empty if there are too many to tell.
    default: DeviceName | None  # The first of every list, if they agree.
    moved: bool  # Soft placement surely left the requested device.

    def choose(self, beside: DeviceName | None) -> DeviceName | None:
        """The device of a node that would rather be `beside`, where None is an unknown device."""
        if beside is None:
            return self.default if all(len(devices) == 1 for devices in self.lists) else None
        chosen = {beside if beside in devices else next(iter(devices)) for devices in self.lists}
        return chosen.pop() if len(chosen) == 1 else None


class DeviceFinder:
    """Answers questions about one device set, each only once."""

    def __init__(self, devices: DeviceSet, version: str, default_device: DeviceName | None) -> None:
        self.devices = devices.devices
        self.own_task = devices.own_task
        self.version = version
        self.rules = PLACER_RULES[version]
        self._default_device = default_device
        self._types = {device.type for device in self.devices if device.type} - {COMPOSITE}
        self._catalogued = ("CPU", "GPU", "XLA_CPU") if self.rules.lists_xla_devices else ("CPU", "GPU")
        # A plug-in's kernels are not known, and it is preferred to a CPU for any op that it has one for.
        self.plugin_types = tuple(filter(is_plugin_type, self._types))
        self.supported = cache(self._supported)
        self.matching = cache(self._matching)
        self.candidates = cache(self._candidates)
        self._ranked = cache(self._rank)

    def _supported(self, kernels: Kernels | None) -> Kernels:
        """The types here that may run an op. One whose kernels are not known, such as TPU, runs any."""
        listed = dict.fromkeys(self._types, 0) if kernels is None else dict(kernels)
        return by_preference(
            tuple(
                (kind, listed.get(kind, 0))
                for kind in self._types
                if kind in listed or kind not in self._catalogued
            )
        )

    def _matching(self, name: DeviceName) -> list[DeviceName]:
        found = list(self.devices)
        for index, field in enumerate(name):
            if field not in (None, UNKNOWN):
                found = [device for device in found if device[index] == field]
        return found

    def _rank(self, name: DeviceName, types: Kernels) -> tuple[DeviceName, ...]:
        priorities: dict[str | None, int] = {COMPOSITE: 0, **dict(types)}

        def preference(device: DeviceName) -> tuple[bool, int, int, bool, str]:
            remote = self.rules.prefers_own_task and names.address(device) != self.own_task
            rank = type_rank(device.type)
            return device != self._default_device, -priorities[device.type], rank, remote, str(device)

        return tuple(sorted((d for d in self.matching(name) if d.type in priorities), key=preference))

    def _candidates(self, constraint: Constraint, soft: bool) -> Candidates | None:
        """None if no device will do, however the unknowns turn out."""
        loosest = constraint._replace(
            requested=names.loosest(constraint.requested),
            resource=names.loosest(constraint.resource),
            assigned=names.loosest(constraint.assigned),
        )
        if not self._search(loosest, soft, keep_xla=True):
            return None
        moved = not self._search(loosest, False, keep_xla=True)
        fillings = list(islice(self._fillings(constraint, soft), _MAX_FILLINGS + 1))
        if len(fillings) > _MAX_FILLINGS:
            return Candidates((), None, moved)
        lists = {found for filling in fillings if (found := self._search(filling, soft))}
        if not lists and constraint.exact_types and constraint.requested.is_known:
            return None
        firsts = {devices[0] for devices in lists}
        return Candidates(tuple(map(dict.fromkeys, lists)), firsts.pop() if len(firsts) == 1 else None, moved)

    def _search(self, constraint: Constraint, soft: bool, keep_xla: bool = False) -> tuple[DeviceName, ...]:
        types, _, requested, resource, assigned, _ = constraint
        if self.rules.avoids_xla_devices and not (keep_xla or requested.type in (*_XLA_TYPES, COMPOSITE)):
            types = tuple(entry for entry in types if entry[0] not in _XLA_TYPES) or types
        found = self._ranked(requested, types)
        # Soft placement first keeps what a resource pins, and then only what is already assigned.
        for firm in (assigned.overlay(resource), assigned) if soft else ():
            relaxed = requested._replace(
                type=None if firm.type is None else requested.type,
                id=None if firm.id is None else requested.id,
            )
            found = found or self._ranked(relaxed, types)
        return found

    def _fillings(self, constraint: Constraint, soft: bool) -> Iterator[Constraint]:
        """Constraints without unknowns that stand for all that `constraint` may be."""
        nearby = self.matching(names.address(constraint.requested))
        fields: list[list[int | str | None]] = []
        for index, (label, field) in enumerate(zip(DeviceName._fields, constraint.requested, strict=True)):
            if field == UNKNOWN:
                absent = ["absent"] if soft and label in ("type", "id") else []
                fields.append([None, *{device[index] for device in nearby}, *absent])
            else:
                fields.append([field])
        resources, assignments = (
            _set_or_unset(name) if soft else [name] for name in (constraint.resource, constraint.assigned)
        )
        for values, resource, assigned in product(product(*fields[3:]), resources, assignments):
            for task in product(*fields[:3]):
                requested = DeviceName._make(task + values)
                for types in _type_choices(constraint, requested):
                    yield Constraint(types, True, requested, resource, assigned)


def _set_or_unset(name: DeviceName) -> list[DeviceName]:
    kinds = [None, UNKNOWN] if name.type == UNKNOWN else [name.type]
    ids = [None, UNKNOWN] if name.id == UNKNOWN else [name.id]
    return [DeviceName(type=kind, id=index) for kind in kinds for index in ids]


def _type_choices(constraint: Constraint, requested: DeviceName) -> list[Kernels]:
    """Whichever device unknown kernels lead to, one type alone leads there too."""
    if constraint.exact_types:
        return [constraint.types]
    likely = ("CPU", "GPU", requested.type)
    types = (entry for entry in constraint.types if entry[0] in likely or is_plugin_type(entry[0]))
    return [(entry,) for entry in types] or [constraint.types]
