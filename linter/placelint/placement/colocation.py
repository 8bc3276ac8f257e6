"""Builds a graph's colocation groups, tie by tie, in TensorFlow's order."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import permutations

from placelint.graph.devices import ANYWHERE, UNSET, DeviceName
from placelint.graph.nodes import Function, Node, Output
from placelint.placement import constraints, names, ops
from placelint.placement.candidates import DeviceFinder
from placelint.placement.constraints import Constraint
from placelint.placement.explaining import Explainer
from placelint.placement.groups import Group
from placelint.placement.ordering import import_order
from placelint.placement.results import Conflict, ConflictKind, Notice, Pin, Tie, TieKind
from placelint.placement.variants import host_bound

_ON_HOST = (("CPU", 0),)
_MAX_CALL_DEPTH = 64


@dataclass
class PlacerContext:
    """What a graph shares with the function bodies that are inspected for it."""

    finder: DeviceFinder
    explainer: Explainer
    soft: bool
    conflicts: list[Conflict] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    bodies: dict[Function, ColocationGraph | None] = field(default_factory=dict)  # None while being built.


class ColocationGraph:
    """The groups of one graph. A node that nothing ties has no group until one is asked for."""

    def __init__(
        self,
        nodes: Sequence[Node],
        context: PlacerContext,
        assigned: Mapping[Node, DeviceName],
        depth: int = 0,
    ) -> None:
        self.nodes = import_order(nodes)
        self.groups: dict[Node, Group] = {}
        self._context = context
        self._assigned = assigned
        self._depth = depth
        self._present = set(nodes)
        self._version = context.finder.version
        self._rules = context.finder.rules
        self._constraints: dict[object, Constraint] = {}
        self._blamed: set[Node] = set()
        self._torn: set[frozenset[Node]] = set()
        # A resource that a call returns is on a device of its own, so a stand-in node carries it.
        self._returned: dict[Output, Node] = {}
        self._check_members()
        self._tie_edges()
        for call in dict.fromkeys(output.node for output in self._returned):
            self._inspect(call)
        self._tie_colocations()
        if self._rules.keeps_variants_on_host:
            self._keep_variants_on_host()

    def own_constraint(self, node: Node) -> Constraint:
        key = node.kernels, node.requested, node.malformed, self._assigned.get(node), ops.makes_resource(node)
        if node.lacks_xla_kernel:
            return self._work_out_constraint(node)
        known = self._constraints.get(key)
        if known is None:
            known = self._constraints[key] = self._work_out_constraint(node)
        return known

    def _work_out_constraint(self, node: Node) -> Constraint:
        types = self._context.finder.supported(node.kernels)
        if node.lacks_xla_kernel:
            types = tuple(entry for entry in types if entry[0] != node.requested.type)
        exact = node.kernels is not None and not self._context.finder.plugin_types
        if not types and self._may_run_elsewhere(node):
            types, exact = self._context.finder.supported(None), False
        if node in self._assigned:
            return Constraint(types, exact, self._assigned[node], UNSET, self._assigned[node])
        requested = node.requested if node.malformed is None else ANYWHERE
        return Constraint(types, exact, requested, requested if ops.makes_resource(node) else UNSET)

    def _may_run_elsewhere(self, node: Node) -> bool:
        """Another task is trusted to have a kernel that this one has not."""
        own_task = self._context.finder.own_task
        return not names.surely_merges(node.requested, own_task, soft=True)

    def group(self, node: Node) -> Group:
        group = self.groups.get(node)
        if group is None:
            own = self.own_constraint(node)
            group = self.groups[node] = Group(own, [node], {}, {own.types: node})
            if own.assigned != UNSET:
                group.pins[own.requested] = Pin(node, own.requested, "assigned")
            elif own.resource != UNSET:
                group.pins[own.requested] = Pin(node, own.requested, "resource")
            elif own.requested != UNSET:
                group.pins[own.requested] = Pin(node, own.requested, "requested")
        return group

    def _check_members(self) -> None:
        finder = self._context.finder
        for node in self.nodes:
            if node.op in ops.FUNCTIONAL and "resource" in node.dtypes:
                self._add_stand_ins(node)
            if node in self._assigned:
                if finder.candidates(self.own_constraint(node), False) is None:
                    self._fail_alone(
                        node, "no-kernel" if finder.matching(self._assigned[node]) else "missing-device"
                    )
            elif not finder.supported(node.kernels) and not self._may_run_elsewhere(node):
                self._fail_alone(node, "no-kernel")
            elif node.malformed is not None:
                self._fail_alone(node, "malformed-device")

    def _fail_alone(self, node: Node, kind: ConflictKind) -> None:
        finder, group = self._context.finder, self.group(node)
        pins = () if kind == "malformed-device" else group.suppliers()
        culprit = node if kind == "no-kernel" else None
        wanted = self._assigned.get(node, node.requested)
        self._context.conflicts.append(Conflict(kind, node, pins, culprit, wanted, finder.devices, False))
        self._blamed.add(node)
        # From here on the node constrains nothing, so that it causes no second conflict.
        group.constraint = Constraint(finder.supported(None), False, ANYWHERE)
        group.pins, group.kernels, group.failed = {}, {}, True

    def _add_stand_ins(self, call: Node) -> None:
        for position, dtype in enumerate(call.dtypes):
            if dtype == "resource":
                output = Output(call, position)
                self._returned[output] = Node(
                    call.name, call.op, call.stack, [output], (dtype,), ops.EVERY_KERNEL, internal=True
                )

    @property
    def returned_resources(self) -> list[Node]:
        """A stand-in for each resource that a call returns. TensorFlow finds each a device too."""
        return list(self._returned.values())

    def _carrier(self, output: Output) -> Node:
        return self._returned.get(output, output.node) if self._returned else output.node

    def _tie_edges(self) -> None:
        back_edges: list[Tie] = []
        seen: set[Node] = set()
        datasets_tie = self._rules.ties_dataset_edges
        for node in self.nodes:
            seen.add(node)
            for index, output in enumerate(node.inputs):
                source, position = output
                dtype = source.dtypes[position] if position < len(source.dtypes) else None
                kind: TieKind
                if index in node.ref_inputs:
                    kind = "ref"
                elif dtype == "resource" and node.op not in ops.EXEMPT:
                    kind = "resource"
                elif dtype == "variant" and datasets_tie and ops.is_dataset(source) and ops.is_dataset(node):
                    kind = "dataset"
                else:
                    continue
                if source in seen:
                    self._tie_edge(Tie(self._carrier(output), node, kind))
                elif source in self._present:
                    back_edges.append(Tie(self._carrier(output), node, kind))
        for tie in back_edges:
            self._tie_edge(tie)

    def _tie_edge(self, tie: Tie) -> None:
        context = self._context
        source, target = self.group(tie.source), self.group(tie.target)
        ours, theirs = source.constraint, target.constraint
        if source is not target:
            if constraints.leaves_composite(ours, theirs):
                return
            merged, overrode = constraints.cross_edge(ours, theirs, context.soft, self._version)
            if merged is None:
                helps = constraints.cross_edge(ours, theirs, True, self._version)[0] is not None
                self._report("resource-edge-conflict", tie, source, target, helps)
                return
            if overrode:
                pins = tuple(source.standing_pins()[:1])
                context.notices.append(
                    Notice("device-overridden", tie.target, theirs.requested, None, None, pins)
                )
            self._unite(source, target, merged)
        context.explainer.ties.append(tie)

    def _unite(self, a: Group, b: Group, constraint: Constraint) -> None:
        if len(a.members) < len(b.members):
            a, b = b, a
        a.absorb(b)
        a.constraint = constraint
        for member in b.members:
            self.groups[member] = a

    def _report(self, kind: ConflictKind, tie: Tie, source: Group, target: Group, soft_helps: bool) -> None:
        source.failed = target.failed = True
        if tie.target in self._blamed:
            return
        self._blamed.add(tie.target)
        conflict = self._context.explainer.clash(kind, tie, source, target, soft_helps)
        sides = frozenset(pin.node for pin in conflict.pins)
        if kind == "resource-edge-conflict":
            self._torn.add(sides)
        elif sides and sides in self._torn:
            return
        self._context.conflicts.append(conflict)

    def _body(self, call: Node) -> ColocationGraph | None:
        if call.op not in ops.CALLS or not call.functions or self._depth >= _MAX_CALL_DEPTH:
            return None
        function, bodies = call.functions[0], self._context.bodies
        if function not in bodies:
            bodies[function] = None
            nodes = list(dict.fromkeys([*function.arguments, *function.nodes]))
            bodies[function] = ColocationGraph(nodes, self._context, {}, self._depth + 1)
        return bodies[function]

    def _inspect(self, call: Node) -> None:
        """Ties the resources that enter and leave a call as its body ties them."""
        body = self._body(call)
        returned = [
            Output(call, position) for position, dtype in enumerate(call.dtypes) if dtype == "resource"
        ]
        if body is None or len(call.functions[0].results) != len(call.dtypes):
            for output in returned:
                group = self.group(self._returned[output])
                unknown = Constraint(group.constraint.types, False, ANYWHERE, ANYWHERE)
                merged, _ = constraints.cross_edge(
                    unknown, group.constraint, self._context.soft, self._version
                )
                group.constraint = merged or unknown
            return
        function, ties = call.functions[0], self._context.explainer.ties
        outside: dict[Group, list[tuple[Node, bool]]] = {}
        for argument, given in zip(function.arguments, call.inputs, strict=False):
            if argument.dtypes == ("resource",) and given.node in self._present:
                outside.setdefault(body.group(argument), []).append((self._carrier(given), False))
                ties.append(Tie(self._carrier(given), argument, "call"))
        for output in returned:
            result = body._carrier(function.results[output.position])
            outside.setdefault(body.group(result), []).append((self._returned[output], True))
            ties.append(Tie(result, self._returned[output], "call"))
        for (first, _), *others in outside.values():
            for other, is_output in others:
                if is_output:
                    self._tie_edge(Tie(first, other, "call"))
                else:
                    self._tie_inputs(first, other, call)
        for inner, ((first, _), *_) in outside.items():
            self._limit(first, inner, call)

    def _tie_inputs(self, first: Node, other: Node, call: Node) -> None:
        a, b = self.group(first), self.group(other)
        if a is b:
            return
        merged = constraints.colocate(a.constraint, b.constraint, self._context.soft)
        if merged is None:
            helps = constraints.colocate(a.constraint, b.constraint, True) is not None
            self._report("colocation-conflict", Tie(first, call, "call"), a, b, helps)
        else:
            self._unite(a, b, merged)

    def _limit(self, node: Node, inner: Group, call: Node) -> None:
        group = self.group(node)
        limited = constraints.limit(group.constraint, inner.constraint, self._context.soft)
        if limited is None:
            helps = constraints.limit(group.constraint, inner.constraint, True) is not None
            self._report("resource-edge-conflict", Tie(node, call, "call"), group, inner, helps)
        else:
            group.constraint = limited
            group.failed |= inner.failed
            group.learn_from(inner)

    def _tie_colocations(self) -> None:
        # TensorFlow ties each node to the first that named the same anchor, which may precede the anchor.
        first_with: dict[Node, Node] = {}
        anchors = {anchor for node in self.nodes for anchor in node.colocated_with}
        for node in self.nodes:
            for anchor in (*node.colocated_with, node) if node in anchors else node.colocated_with:
                first = first_with.setdefault(anchor, node)
                self._tie_colocation(node, first, anchor)

    def _tie_colocation(self, node: Node, first: Node, anchor: Node) -> None:
        context = self._context
        source, target = self.group(first), self.group(node)
        tie = Tie(anchor, first if node is anchor else node, "colocation")
        if source is not target:
            if context.soft:
                merged = constraints.colocate_softly(source.constraint, target.constraint)
            else:
                merged = constraints.colocate(source.constraint, target.constraint, False)
            if merged is None:
                self._refuse_colocation(tie, *((target, source) if node is anchor else (source, target)))
                return
            if not source.constraint.requested.matches(target.constraint.requested):
                self._note_outranked(tie, source, target)
            self._unite(source, target, merged)
        elif source.constraint.maybe_split:
            source.constraint = constraints.may_colocate_again(source.constraint)
        if node is not anchor:
            context.explainer.ties.append(tie)

    def _note_outranked(self, tie: Tie, source: Group, target: Group) -> None:
        """Soft placement forgets a type or id that two groups disagree on, so either may lose its own."""
        pins, culprit, _ = self._context.explainer.cause_of_clash(tie, source, target)
        for pin, other in permutations(pins, 2) if culprit is None else ():
            if pin.why == "requested":
                self._context.notices.append(
                    Notice("request-outranked", pin.node, pin.device, None, None, (other,))
                )

    def _refuse_colocation(self, tie: Tie, source: Group, target: Group) -> None:
        if not self._context.soft:
            self._report("colocation-conflict", tie, source, target, True)
            return
        pins, culprit, _ = self._context.explainer.cause_of_clash(tie, source, target)
        wanted = source.constraint.requested
        self._context.notices.append(Notice("colocation-dropped", tie.target, wanted, None, culprit, pins))

    def _keep_variants_on_host(self) -> None:
        for node, surely in host_bound(
            self.nodes, lambda each: self.group(each).constraint.assigned != UNSET
        ):
            group = self.group(node)
            group.constraint = constraints.narrow(group.constraint, _ON_HOST, surely=surely)
            if surely:
                group.kernels.setdefault(_ON_HOST, node)
