"""Turns a failure into a conflict that names its cause."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial
from itertools import product

from placelint.graph.devices import UNSET
from placelint.graph.nodes import Node
from placelint.placement import names
from placelint.placement.candidates import DeviceFinder
from placelint.placement.groups import Group
from placelint.placement.paths import TieGraph
from placelint.placement.results import Conflict, ConflictKind, Pin, Tie


class Explainer:
    """Collects the ties that held, and explains conflicts by paths over them."""

    def __init__(self, finder: DeviceFinder) -> None:
        self.finder = finder
        self.ties: list[Tie] = []

    @cached_property
    def graph(self) -> TieGraph:
        """Ask for it only once the placer has made every tie."""
        return TieGraph(self.ties)

    def clash(self, kind: ConflictKind, tie: Tie, source: Group, target: Group, soft_helps: bool) -> Conflict:
        """The conflict of a tie that cannot join its two groups."""
        pins, culprit, ends = self.cause_of_clash(tie, source, target)
        wanted = pins[0].device if pins else UNSET
        chain = partial(self._path, *ends, tie)
        devices = self.finder.devices
        return Conflict(kind, tie.target, pins, culprit, wanted, devices, soft_helps, chain, ends)

    def cause_of_clash(
        self, tie: Tie, source: Group, target: Group
    ) -> tuple[tuple[Pin, ...], Node | None, tuple[Node, Node]]:
        """The pins that clash or else the op that narrows the types, and a node to show from each side."""
        pairs = list(product(source.standing_pins(), target.standing_pins()))
        firm = [(a, b) for a, b in pairs if "requested" not in (a.why, b.why)]
        ours, theirs = dict(source.constraint.types), dict(target.constraint.types)
        share_a_type = not ours.keys().isdisjoint(theirs)
        # An edge overrides a mere request, so requests are the cause only if nothing else is.
        suspects = firm + pairs if share_a_type or tie.kind == "colocation" else firm
        clashing = [(a, b) for a, b in suspects if not a.device.matches(b.device)]
        if not clashing and share_a_type:
            version = self.finder.version
            clashing = [(a, b) for a, b in firm if not names.may_be_compatible(a.device, b.device, version)]
        if clashing:
            a, b = clashing[0]
            return (a, b), None, (a.node, b.node)
        first, culprit = source.lacking(set(theirs)), target.lacking(set(ours))
        pins = source.suppliers()[:1] + target.suppliers()[:1]
        return pins, culprit or first, (first or tie.source, culprit or tie.target)

    def no_device(self, group: Group, blamed: Node, soft: bool) -> Conflict:
        """The conflict of a group that no device suits."""
        wanted, pins = group.constraint.requested, group.suppliers()
        matching = self.finder.matching
        # Soft placement forgives an absent type or id, so that is not then the cause.
        absent = [pin for pin in pins if not matching(names.address(pin.device) if soft else pin.device)]
        present = matching(wanted) or (matching(names.address(wanted)) if soft else [])
        culprit = group.lacking({device.type for device in present}) if present else None
        kind: ConflictKind = "unsatisfiable-group"
        node = pins[-1].node if pins else blamed
        if absent:
            kind, node, pins, culprit = "missing-device", absent[0].node, (absent[0],), None
        elif culprit is not None:
            kind, node = "no-kernel", culprit
            typed = [pin for pin in pins if pin.device.type is not None]
            pins = (*typed, *(pin for pin in pins if pin not in typed))
        soft_helps = not soft and self.finder.candidates(group.constraint, True) is not None
        chain: Callable[[], tuple[Tie, ...]] = partial(self._path, pins[0].node, node) if pins else tuple
        return Conflict(kind, node, pins, culprit, wanted, self.finder.devices, soft_helps, chain)

    def torn(self, group: Group, blamed: Node) -> Conflict:
        """The conflict of a group with an assigned member on one device and a new resource on another."""
        firm = [pin for pin in group.pins.values() if pin.why != "requested"]
        pairs = (pair for pair in product(firm, firm) if not pair[0].device.matches(pair[1].device))
        pins = next((pair for pair in pairs if pair[0].why == "assigned"), ())
        chain: Callable[[], tuple[Tie, ...]] = (
            partial(self._path, pins[0].node, pins[1].node) if pins else tuple
        )
        wanted = group.constraint.requested
        return Conflict("unsatisfiable-group", blamed, pins, None, wanted, self.finder.devices, False, chain)

    def _path(self, start: Node, end: Node, failed: Tie | None = None) -> tuple[Tie, ...]:
        path = self.graph.shortest_path(start, end, failed)
        if path is None:
            return (failed,) if failed else ()
        return tuple(path)
