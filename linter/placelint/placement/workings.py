"""The placer's working for one graph, done again on demand so that a plain check need not keep it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property, partial

from placelint.graph.devices import DeviceName
from placelint.graph.hardware import DeviceSet
from placelint.graph.nodes import Node
from placelint.placement.candidates import Candidates, DeviceFinder
from placelint.placement.colocation import ColocationGraph, PlacerContext
from placelint.placement.explaining import Explainer
from placelint.placement.placer import place
from placelint.placement.results import Tie


class Workings:
    """Takes the arguments of `place`."""

    def __init__(
        self,
        nodes: Sequence[Node],
        devices: DeviceSet,
        *,
        soft: bool,
        version: str,
        assigned: Mapping[Node, DeviceName],
        default_device: DeviceName | None,
    ) -> None:
        self.finder = DeviceFinder(devices, version, default_device)
        self._nodes = nodes
        self._context = PlacerContext(self.finder, Explainer(self.finder), soft)
        self._place = partial(
            place,
            nodes,
            devices,
            soft=soft,
            version=version,
            assigned=assigned,
            default_device=default_device,
        )
        self.group = ColocationGraph(nodes, self._context, assigned).group

    @cached_property
    def devices(self) -> Mapping[Node, DeviceName | None]:
        return self._place().devices

    @cached_property
    def consumers(self) -> Mapping[Node, Sequence[Node]]:
        consumers: dict[Node, list[Node]] = {}
        for node in self._nodes:
            edges = (*node.inputs, *node.attrs.get("sources", ()))
            for source in (*(given.node for given in edges), *node.control_inputs):
                consumers.setdefault(source, []).append(node)
        return consumers

    def candidates(self, node: Node) -> Candidates | None:
        return self.finder.candidates(self.group(node).constraint, self._context.soft)

    def path(self, start: Node, end: Node) -> list[Tie]:
        """The fewest ties that lead from one member of a group to another."""
        return self._context.explainer.graph.shortest_path(start, end) or []
