"""Colocation groups, which remember the members that constrain them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

from placelint.graph.devices import DeviceName
from placelint.graph.nodes import Kernels, Node
from placelint.placement import ops
from placelint.placement.constraints import Constraint
from placelint.placement.results import Pin


@dataclass(eq=False, slots=True)
class Group:
    """Ops that must share a device, with their joint constraint and the members that caused it."""

    constraint: Constraint
    members: list[Node]
    # The member most worth showing for each device that is asked for, and for each set of kernels.
    pins: dict[DeviceName, Pin]
    kernels: dict[Kernels, Node]
    failed: bool = False  # Part of a reported conflict, so whatever else is wrong with it may be knock-on.

    def absorb(self, other: Group) -> None:
        self.members += other.members
        self.failed |= other.failed
        self.learn_from(other)

    def learn_from(self, other: Group) -> None:
        for device, pin in other.pins.items():
            known = self.pins.get(device)
            if known is None or pin_rank(pin) < pin_rank(known):
                self.pins[device] = pin
        for types, node in other.kernels.items():
            shown = self.kernels.get(types)
            if shown is None or _culprit_rank(node) < _culprit_rank(shown):
                self.kernels[types] = node

    def standing_pins(self) -> list[Pin]:
        """The pins that no edge overrode, the most telling first."""
        requested = self.constraint.requested
        standing = [
            pin for pin in self.pins.values() if pin.why != "requested" or _within(pin.device, requested)
        ]
        return sorted(standing or self.pins.values(), key=pin_rank)

    def suppliers(self) -> tuple[Pin, ...]:
        """A few pins that together ask for the group's device."""
        if (whole := self.pins.get(self.constraint.requested)) and len(self.pins) == 1:
            return (whole,)
        unexplained = {index for index, field in enumerate(self.constraint.requested) if field is not None}
        chosen = []
        for pin in self.standing_pins():
            supplied = {i for i in unexplained if pin.device[i] == self.constraint.requested[i]}
            if supplied:
                chosen.append(pin)
                unexplained -= supplied
        return tuple(chosen)

    def lacking(self, types: set[str | None]) -> Node | None:
        """A member that has a kernel for none of `types`."""
        lacking = [node for kernels, node in self.kernels.items() if types.isdisjoint(dict(kernels))]
        return min(lacking, key=_culprit_rank, default=None)


@lru_cache(maxsize=8192)
def _within(device: DeviceName, requested: DeviceName) -> bool:
    return device.matches(requested) and all(
        mine is None or theirs is not None for mine, theirs in zip(device, requested, strict=True)
    )


def pin_rank(pin: Pin) -> tuple[bool, bool, bool]:
    scope = pin.node.device_scope
    return pin.why == "requested", scope is None or not scope.by_user, pin.node.internal


def _culprit_rank(node: Node) -> tuple[bool, bool]:
    # If a variable has no kernel, neither have its users, and the variable is the thing to change.
    return not ops.makes_resource(node), node.internal
