"""What crosses devices in one step: tensors, control edges and a strategy's reductions."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from placelint.graph.devices import DeviceName
from placelint.graph.nodes import Node
from placelint.output.place.graphs import NamedGraph, Step, original, tensors_read
from placelint.output.survey import PlacedOp, Survey, device_ranges, name_of
from placelint.output.terminal import counted
from placelint.placement.ops import CALLS
from placelint.source import HOLE
from placelint.tensorflow.runtime.pruning import COMPILED
from placelint.trace import Reduction


class Transfer(NamedTuple):
    """TensorFlow sends a tensor, or the signal of a control edge, once to each device that needs it."""

    source: PlacedOp
    position: int | None  # Among the source's outputs. None for a control edge.
    sender: DeviceName
    receiver: DeviceName
    users: list[PlacedOp]

    @property
    def is_control(self) -> bool:
        return self.position is None

    @property
    def name(self) -> str:
        return f"^{self.source.name}" if self.is_control else f"{self.source.name}:{self.position}"


def transfers(survey: Survey, graph: NamedGraph, step: Step) -> list[Transfer]:
    """Between ops whose devices are known. A resource's handle is no data, and is left out."""
    if graph.placed is None:
        return []
    op_of, in_step = graph.placed.op_of, set(step.ops)
    latest_copy: dict[Node, PlacedOp] = {}

    def maker(node: Node) -> PlacedOp | None:
        if graph.kind == "eager":
            return op_of.get(node) or survey.first_placed(node)
        made = op_of.get(node) or latest_copy.get(node)
        # An argument with no name stands for a value that was not followed, such as each replica's batch.
        return made if made in in_step and (node.op, node.name) != ("_Arg", HOLE) else None

    found: dict[tuple[Node, int | None, DeviceName], Transfer] = {}
    for op in step.ops:
        latest_copy[original(op.node)] = op
        receiver = None if op.compiled_call or _is_spread(op) else survey.device(op)
        if receiver is None:
            continue
        edges = [each for each in tensors_read(op.node) if each.dtype != "resource"]
        for node, position in (*edges, *((node, None) for node in op.node.control_inputs)):
            source = maker(node)
            sender = None if source is None or _is_spread(source) else survey.device(source)
            if source is not None and sender not in (None, receiver):
                key = source.node, position, receiver
                users = found.setdefault(key, Transfer(source, position, sender, receiver, [])).users
                users += [op] if users[-1:] != [op] else []
    return list(found.values())


def _is_spread(op: PlacedOp) -> bool:
    """A plain call has a device only in name: its body is a graph of its own."""
    return op.node.op in CALLS and not op.node.attrs.get(COMPILED)


def subject_of(reduction: Reduction) -> str:
    """A gradient goes by its variable's name."""
    return "?" if reduction.subject is None else name_of(reduction.subject)


def alike_reductions(reductions: Iterable[Reduction]) -> list[list[Reduction]]:
    groups: dict[tuple[object, ...], list[Reduction]] = {}
    for each in reductions:
        key = each.stack.site, each.kind, each.is_gradient, each.replicas, each.destinations
        groups.setdefault(key, []).append(each)
    return list(groups.values())


def describe_reductions(alike: list[Reduction]) -> str:
    first = alike[0]
    what = counted(len(alike), "gradient" if first.is_gradient else "tensor")
    replicas = ", ".join(device_ranges(first.replicas)) + " and the other workers" * first.spans_workers
    if first.kind.startswith("all-"):
        return f"{first.kind} of {what} among {replicas}"
    destinations = ", ".join(device_ranges(first.destinations)) or "a device that is not known"
    return f"{first.kind} of {what} from {replicas} to {destinations}"
