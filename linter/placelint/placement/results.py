"""What the placer answers: devices, conflicts with their causes, and what it did silently."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from placelint.graph.devices import DeviceName
from placelint.graph.nodes import Node

ConflictKind: TypeAlias = Literal[
    "resource-edge-conflict",
    "colocation-conflict",
    "missing-device",
    "no-kernel",
    "unsatisfiable-group",
    "malformed-device",
]
NoticeKind: TypeAlias = Literal[
    "device-overridden",  # By a resource edge.
    "request-outranked",  # By a colocation, under soft placement.
    "colocation-dropped",
    "resource-moved",
    "op-moved",
]
TieKind: TypeAlias = Literal["resource", "ref", "dataset", "colocation", "call"]


class Pin(NamedTuple):
    """A node whose own device constrains its group."""

    node: Node
    device: DeviceName
    why: Literal["requested", "resource", "assigned"]


class Tie(NamedTuple):
    """Why two nodes share a device: `target` takes `source` as an input, or is colocated with it."""

    source: Node
    target: Node
    kind: TieKind


@dataclass(frozen=True, eq=False)
class Conflict:
    """One reason that TensorFlow would raise."""

    kind: ConflictKind
    node: Node  # The op that joins the two sides, or the op at fault.
    pins: tuple[Pin, ...]  # The two that clash, or those that supply `wanted`.
    culprit: Node | None  # The op that narrows the device types.
    wanted: DeviceName
    available: tuple[DeviceName, ...] = field(repr=False)
    soft_helps: bool
    find_chain: Callable[[], tuple[Tie, ...]] = field(default=tuple, repr=False)
    ends: tuple[Node, Node] | None = None  # An op from each of two groups that cannot be joined.

    @cached_property
    def chain(self) -> tuple[Tie, ...]:
        """The shortest path of ties from the first side to the second."""
        return self.find_chain()


class Notice(NamedTuple):
    """A request that the placer set aside without raising."""

    kind: NoticeKind
    node: Node
    wanted: DeviceName
    device: DeviceName | None
    culprit: Node | None  # The op that has no kernel for `wanted`.
    pins: tuple[Pin, ...]
    is_tied_elsewhere: bool = False  # It moved to join a group that an earlier run had placed.


class Placement(NamedTuple):
    """What one run of the placer gave: devices, failures, and what it changed in silence."""

    devices: dict[Node, DeviceName | None]  # None where unknown or failed.
    conflicts: list[Conflict]  # The first is the one that TensorFlow would raise.
    notices: list[Notice]
