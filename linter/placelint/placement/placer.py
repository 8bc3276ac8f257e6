"""Gives every op a device, as TensorFlow's placer does."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property, lru_cache
from types import MappingProxyType

from placelint.graph.devices import UNSET, DeviceName
from placelint.graph.hardware import DeviceSet
from placelint.graph.nodes import Node
from placelint.placement import names, ops
from placelint.placement.candidates import Candidates, DeviceFinder
from placelint.placement.colocation import ColocationGraph, PlacerContext
from placelint.placement.constraints import Constraint
from placelint.placement.explaining import Explainer
from placelint.placement.groups import Group
from placelint.placement.results import Notice, Placement

# Eager code runs the placer for every op, on the same devices.
_finder_for = lru_cache(maxsize=32)(DeviceFinder)


def place(
    nodes: Sequence[Node],
    devices: DeviceSet,
    *,
    soft: bool,
    version: str,
    assigned: Mapping[Node, DeviceName] = MappingProxyType({}),
    default_device: DeviceName | None = None,
) -> Placement:
    """Places `nodes`, given in creation order. `assigned` holds the devices that earlier runs fixed.

    A conflict is reported, and a device given, only if it is the same however the unknowns turn out.
    """
    finder = _finder_for(devices, version, default_device)
    context = PlacerContext(finder, Explainer(finder), soft)
    placed = _Placer(ColocationGraph(nodes, context, assigned), context, assigned).run()
    notices = [notice._replace(device=placed.get(notice.node)) for notice in context.notices]
    return Placement({node: placed[node] for node in nodes}, context.conflicts, notices)


class _Placer:
    """`Placer::Run`: picks each group's device from its candidates, generators last."""

    def __init__(
        self, graph: ColocationGraph, context: PlacerContext, assigned: Mapping[Node, DeviceName]
    ) -> None:
        self._graph = graph
        self._context = context
        self._assigned = assigned
        self._placed: dict[Node, DeviceName | None] = {}
        self._decided: dict[Group, DeviceName | None] = {}
        self._loners: dict[Hashable, Candidates] = {}

    def run(self) -> dict[Node, DeviceName | None]:
        graph, placed = self._graph, self._placed
        for node in graph.nodes if self._assigned else ():
            if node in self._assigned:
                own = self._context.finder.candidates(graph.own_constraint(node), False)
                placed[node] = own.default if own else None
        generators = []
        for node in graph.nodes:
            if node in self._assigned:
                self._choose(node)
            elif ops.is_generator(node):
                generators.append(node)
            else:
                placed[node] = self._choose(node)
        for node in generators:
            placed[node] = self._choose(node)
        for stand_in in graph.returned_resources:
            self._choose(stand_in)
        return placed

    def _choose(self, node: Node) -> DeviceName | None:
        group = self._graph.groups.get(node)
        if group is None:
            if node.inputs and node not in self._assigned and (found := self._for_loners(node)):
                return self._apply_heuristics(node, found)
            constraint = self._graph.own_constraint(node)
        elif group.failed:
            return None
        elif group in self._decided and not group.constraint.maybe_split:
            return self._decided[group]
        elif node not in self._assigned and self._is_torn(group):
            group.failed = True
            self._context.conflicts.append(self._context.explainer.torn(group, node))
            return None
        else:
            constraint = self._final_constraint(group)
        context = self._context
        candidates = context.finder.candidates(constraint, context.soft)
        if candidates is None:
            group = self._graph.group(node)
            group.constraint, group.failed = constraint, True
            context.conflicts.append(context.explainer.no_device(group, node, context.soft))
            return None
        if candidates.moved and group not in self._decided:
            self._note_move(self._graph.group(node))
        device = self._placed[node] if node in self._assigned else self._apply_heuristics(node, candidates)
        if group is not None:
            if node in self._assigned and not constraint.maybe_split:
                device = device or candidates.default
            # In a group that may be split, any earlier member may be the one that decided for this node.
            if self._decided.setdefault(group, device) != device:
                device = self._decided[group] = None
        return device

    def _for_loners(self, node: Node) -> Candidates | None:
        """The devices for an op with inputs and no ties, as most are, unless there is something to report."""
        key = node.kernels, node.requested, node.malformed, node.lacks_xla_kernel
        found = self._loners.get(key)
        if found is None:
            found = self._context.finder.candidates(self._graph.own_constraint(node), self._context.soft)
            if found is None or found.moved:
                return None
            self._loners[key] = found
        return found

    def _is_torn(self, group: Group) -> bool:
        """A new resource's device stands until the placer meets an assigned member, who overrides it."""
        constraint = group.constraint
        return not constraint.maybe_split and not constraint.resource.matches(constraint.assigned)

    def _final_constraint(self, group: Group) -> Constraint:
        """Under soft placement a device that is already assigned beats a new resource's."""
        constraint = group.constraint
        if not self._context.soft or constraint.assigned == UNSET:
            return constraint
        firm = DeviceName(type=constraint.assigned.type, id=constraint.assigned.id)
        requested = constraint.requested.overlay(firm)
        if group not in self._decided and not constraint.resource.matches(firm):
            for pin in group.standing_pins():
                if pin.why == "resource" and not pin.device.matches(firm):
                    notice = Notice("resource-moved", pin.node, pin.device, None, None, (pin,), True)
                    self._context.notices.append(notice)
        return constraint._replace(requested=requested)

    def _apply_heuristics(self, node: Node, candidates: Candidates) -> DeviceName | None:
        if len(candidates.lists) == 1 and len(candidates.lists[0]) == 1:
            return candidates.default
        if not node.inputs:
            return self._beside_consumers(node, candidates) if ops.is_generator(node) else candidates.default
        source = node.inputs[0].node
        if source not in self._placed:
            return candidates.default
        if node.op in ops.METADATA:
            return candidates.choose(self._placed[source])
        if node.op in ops.IDENTITIES and self._context.finder.rules.identity_follows_input:
            return self._beside_input(node, source, candidates)
        return candidates.default

    def _beside_consumers(self, node: Node, candidates: Candidates) -> DeviceName | None:
        """A generator goes with its consumers, if they are all on one device."""
        consumers = self._consumers.get(node, ())
        if not consumers or any(consumer not in self._placed for consumer in consumers):
            return candidates.default
        devices = {self._placed[consumer] for consumer in consumers}
        known = devices - {None}
        if len(known) > 1:
            return candidates.default
        chosen = candidates.choose(known.pop() if known else None)
        return chosen if len(devices) == 1 or chosen == candidates.default else None

    def _beside_input(self, node: Node, source: Node, candidates: Candidates) -> DeviceName | None:
        """An unpinned Identity goes with its input, if that asks for what its one consumer asks for."""
        consumers = self._consumers.get(node, ())
        if node.control_inputs or len(consumers) > 1 or not names.may_equal(node.requested, UNSET):
            return candidates.default
        before, after = source.requested, consumers[0].requested if consumers else UNSET
        if not names.may_equal(before, after):
            return candidates.default
        chosen = candidates.choose(self._placed[source])
        surely = node.requested.is_known and before.is_known and after.is_known
        return chosen if surely or chosen == candidates.default else None

    @cached_property
    def _consumers(self) -> dict[Node, list[Node]]:
        consumers: dict[Node, list[Node]] = {}
        for node in self._graph.nodes:
            for source, _ in node.inputs:
                if not source.inputs or source.op in ops.IDENTITIES:
                    consumers.setdefault(source, []).append(node)
            for source, _ in node.attrs.get("sources", ()):
                consumers.setdefault(source, []).append(node)
            for source in node.control_inputs:
                consumers.setdefault(source, []).append(node)
        return consumers

    def _note_move(self, group: Group) -> None:
        wanted, pins = group.constraint.requested, group.suppliers()
        present = self._context.finder.matching(wanted)
        culprit = group.lacking({device.type for device in present}) if present else None
        resources = [pin.node for pin in group.standing_pins() if pin.why == "resource" and pin.device.type]
        if resources:
            self._context.notices.append(Notice("resource-moved", resources[0], wanted, None, culprit, pins))
        else:
            node = culprit or (pins[0].node if pins else group.members[0])
            self._context.notices.append(Notice("op-moved", node, wanted, None, culprit, pins))
