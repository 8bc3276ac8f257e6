"""A program's ops, each with the run that placed it: what `--why`, the page, dumps and hovers draw on."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Final

from placelint.graph.devices import DeviceName
from placelint.graph.nodes import Function, Node
from placelint.placement import ops
from placelint.placement.groups import Group
from placelint.placement.results import Conflict
from placelint.placement.workings import Workings
from placelint.project.schedule.placing import Placed, executions_by_graph
from placelint.source import HOLE
from placelint.tensorflow.runtime.graph_builder import OPAQUE
from placelint.tensorflow.runtime.pruning import COMPILED, every_op
from placelint.trace import Execution

KINDS: Final = {
    "session": "run by a session",
    "unrun": "built and not run",
    "eager": "eager",
    "function": "a tf.function",
}


@dataclass(eq=False, slots=True)
class PlacedOp:
    node: Node
    execution: Execution
    compiled_call: PlacedOp | None = None  # The call whose body holds it, if XLA compiles that.

    @property
    def name(self) -> str:
        return name_of(self.node)

    @property
    def device(self) -> DeviceName | None:
        device = self.execution.placement.devices.get((self.compiled_call or self).node)
        return device if device is not None and device.is_known else None


@dataclass(eq=False)
class PlacedGraph:
    kind: str
    executions: list[Execution]
    ops: list[PlacedOp] = field(default_factory=list)
    op_of: dict[Node, PlacedOp] = field(default_factory=dict)  # Each run may have its own copy of a node.
    conflicts: list[Conflict] = field(default_factory=list)


def name_of(node: Node) -> str:
    return node.name.replace(HOLE, "?")


def prominence(node: Node) -> tuple[bool, bool, bool]:
    """Highest for the op that the user thinks of a call as making: a variable, say, not its initializer."""
    return ops.makes_resource(node), node.op not in ("Const", "NoOp"), not node.internal


def principal_ops(made: Sequence[PlacedOp]) -> list[PlacedOp]:
    best = max((prominence(op.node) for op in made), default=None)
    return [op for op in made if prominence(op.node) == best]


def in_order(devices: Iterable[DeviceName]) -> list[DeviceName]:
    """Each known device once, with GPU:2 before GPU:10."""
    return sorted(set(devices), key=lambda device: [(field is not None, field) for field in device])


def device_ranges(devices: Iterable[DeviceName]) -> list[str]:
    """Short names, with `GPU:0-3` for a run of cards."""
    runs: list[list[DeviceName]] = []
    for device in in_order(devices):
        if runs and isinstance(device.id, int) and runs[-1][-1] == device._replace(id=device.id - 1):
            runs[-1].append(device)
        else:
            runs.append([device])
    return [run[0].short + (f"-{run[-1].id}" if run[1:] else "") for run in runs]


class Survey:
    def __init__(self, placed: Placed) -> None:
        self.placed = placed
        self.trace = placed.trace
        self.graphs = [_merged(executions) for executions in executions_by_graph(placed.trace)]
        self._first: dict[Node, PlacedOp] = {}
        self._workings: dict[Execution | Node, Workings] = {}
        self._conflicts: dict[Workings, dict[Group, Conflict]] = {}
        for execution in reversed(self.trace.executions):
            for node in execution.nodes:
                if node not in execution.assigned:
                    self._first[_origin(node)] = PlacedOp(node, execution)

    def ops(self) -> Iterator[PlacedOp]:
        """An eager variable belongs to every graph that uses it, and comes only once."""
        seen: set[Node] = set()
        for graph in self.graphs:
            yield from (op for op in graph.ops if op.node not in seen)
            seen.update(op.node for op in graph.ops)
        for body in self.compiled_bodies.values():
            yield from body

    @cached_property
    def compiled_bodies(self) -> dict[PlacedOp, list[PlacedOp]]:
        """The ops of each compiled function, by its first call on each device. The placer never sees them."""
        calls: dict[tuple[Function, DeviceName | None], PlacedOp] = {}
        for graph in self.graphs:
            for op in graph.ops:
                if op.node.attrs.get(COMPILED) and op.node.functions:
                    calls.setdefault((op.node.functions[0], self.device(op)), op)
        return {
            call: [
                PlacedOp(node, call.execution, call)
                for node in every_op(body)
                if node.op not in (OPAQUE, "_Arg")
            ]
            for (body, _), call in calls.items()
        }

    def device(self, op: PlacedOp) -> DeviceName | None:
        """The op's device, or its assumed one. None if it has none, or that is not known."""
        return op.device or (None if self.conflict(op) else self.assumed_device(op))

    def fails(self, op: PlacedOp) -> bool:
        return self.conflict(op) is not None or self.refusal(op) is not None

    def refusal(self, op: PlacedOp) -> str | None:
        """Why TensorFlow raises on an op that has a device."""
        node = op.node
        subjects: list[Node | Function] = [_origin(node), *node.functions[:1]]
        for subject in subjects:
            for device, reason in self._refusals.get(subject, ()):
                own = self.device(op)
                if own is None or own.matches(device):
                    return reason
        return None

    @cached_property
    def _refusals(self) -> dict[Node | Function, list[tuple[DeviceName, str]]]:
        """A function stands for its calls."""
        found: dict[Node | Function, list[tuple[DeviceName, str]]] = {}

        def add(subject: Node | Function, device: DeviceName, reason: str) -> None:
            found.setdefault(subject, []).append((device, reason))

        for compilation in self.trace.compilations:
            body, device = compilation.body, compilation.device
            for kind, node, _ in compilation.refused:
                if kind == "op":
                    add(node, device, f"XLA has no kernel for this {node.op}.")
                else:
                    add(body, device, f"XLA takes no string as a function's {kind}.")
        bodies = {(each.stack, each.device): each.body for each in self.trace.compilations}
        for call in self.trace.compiled_calls:
            apart = next((each for each in call.resources if not each.device.matches(call.device)), None)
            if apart is not None and (call.stack, call.device) in bodies:
                reason = f"XLA cannot reach `{name_of(apart.variable)}`, which is on {apart.device.short}."
                add(bodies[call.stack, call.device], call.device, reason)
        for node, device, _ in self.trace.refused_layouts:
            add(node, device, f"A CPU cannot run this {node.op} with channels first.")
        return found

    def first_placed(self, node: Node) -> PlacedOp | None:
        """The op, or the variable that it stands for, in the run that first gave it a device."""
        return self._first.get(_origin(node)) or self._first.get(node.attrs.get("variable", node))

    def eager_resource(self, op: PlacedOp) -> PlacedOp | None:
        """The resource whose device an eager op takes."""
        if op.execution.kind != "eager" or op.node.op in ops.EXEMPT:
            return None
        resources = (given.node for given in op.node.inputs if given.dtype == "resource")
        return next(filter(None, map(self.first_placed, resources)), None)

    def workings(self, op: PlacedOp) -> Workings:
        execution = op.execution
        is_alone = execution.kind == "eager"
        key = op.node if is_alone else execution
        if key not in self._workings:
            self._workings[key] = Workings(
                [op.node] if is_alone else list(execution.placement.devices),
                execution.devices,
                soft=execution.soft is not False,
                version=self.trace.version,
                assigned={} if is_alone else execution.assigned,
                default_device=execution.default_device,
            )
        return self._workings[key]

    def conflict(self, op: PlacedOp) -> Conflict | None:
        """What keeps the op's group from having a device."""
        conflicts = op.execution.placement.conflicts
        if not conflicts or op.device is not None or op.compiled_call is not None:
            return None
        workings = self.workings(op)
        if workings not in self._conflicts:
            self._conflicts[workings] = {
                workings.group(node): conflict
                for conflict in reversed(conflicts)
                for node in (conflict.node, *(conflict.ends or ()))
            }
        return self._conflicts[workings].get(workings.group(op.node))

    def assumed_device(self, op: PlacedOp) -> DeviceName | None:
        """With no hardware declared: the device on a machine that has a GPU and all that is asked for."""
        if self.trace.hardware is not None:
            return None
        op = op.compiled_call or op
        if op.node in op.execution.assigned:
            op = self.first_placed(op.node) or op
        op = self.eager_resource(op) or op
        device = self.workings(op).devices.get(op.node)
        return device if device is not None and device.is_known else None


def _origin(node: Node) -> Node:
    origin: Node = node.attrs.get("origin", node)
    return origin if origin.op == node.op else node


def _merged(executions: list[Execution]) -> PlacedGraph:
    """The latest run has the last word on each op."""
    graph = PlacedGraph(executions[0].kind, executions)
    known: dict[tuple[Node, str, int], PlacedOp] = {}
    for execution in executions:
        graph.conflicts += execution.placement.conflicts
        copies: Counter[tuple[Node, str]] = Counter()
        for node in execution.nodes:
            kind = node.attrs.get("origin", node), node.op
            copies[kind] += 1
            op = graph.op_of[node] = known.setdefault((*kind, copies[kind]), PlacedOp(node, execution))
            op.node, op.execution = node, execution
    graph.ops = list(known.values())
    return graph
