"""Runs the placer alone on the graph that TensorFlow built, which tests it apart from the models."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from placelint.graph.devices import UNSET, DeviceName, parse_runtime
from placelint.graph.hardware import DeviceSet
from placelint.graph.nodes import Node, Output
from placelint.placement import ops
from placelint.placement.placer import place
from placelint.source import Site, Source, Stack
from placelint.tensorflow import catalog
from tools.compare.outcomes import Outcome, PlacedOp
from tools.compare.referee import Answer

_NOWHERE = Stack(Site(Source("graph", ""), 0, 0))


def replay(answer: Answer, version: str) -> Outcome | None:
    """None if the answer does not hold all that was placed: the referee lists no function's body."""
    session = answer.get("session")
    if not session or not session["runs"] or session["prunes"]:
        return None
    if any(op["op"] in ops.FUNCTIONAL for op in answer["ops"]):
        return None
    if answer["verdict"] == "fails" and answer["message"].startswith("ValueError"):
        return None  # Python refused a name, so the graph never held it.
    nodes = _nodes(answer["ops"], version)
    visible = tuple(filter(None, map(parse_runtime, session["devices"])))
    devices = DeviceSet(visible, parse_runtime(session["own_task"]) or UNSET)
    stateful: dict[Node, DeviceName] = {}
    placed: Mapping[Node, DeviceName | None] = {}
    for count in dict.fromkeys(session["runs"]):
        placed, conflicts, _ = place(
            nodes[:count], devices, soft=session["soft"], version=version, assigned=stateful
        )
        if conflicts:
            return Outcome(frozenset({conflicts[0].kind}), ())
        stateful = {node: device for node, device in placed.items() if node.stateful and device}
    lines = {op["name"]: op.get("line") for op in answer["ops"]}
    return Outcome(
        frozenset(), [PlacedOp(n.name, n.op, d and str(d), lines[n.name]) for n, d in placed.items()]
    )


def _nodes(described: list[dict[str, Any]], version: str) -> list[Node]:
    kernels = catalog.load(version).kernels
    nodes = {op["name"]: Node(op["name"], op["op"], _NOWHERE, attrs=op["attrs"]) for op in described}
    for op, node in zip(described, nodes.values(), strict=True):
        data = (name.partition(":") for name in op["inputs"] if not name.startswith("^"))
        node.inputs = [Output(nodes[name], int(position or 0)) for name, _, position in data]
        node.control_inputs = tuple(nodes[name[1:]] for name in op["inputs"] if name.startswith("^"))
        node.colocated_with = tuple(nodes[name] for name in op["colocated_with"] if name in nodes)
        node.dtypes, node.ref_inputs = tuple(op["dtypes"]), tuple(op["ref_inputs"])
        node.kernels, node.stateful = kernels(node.op, node.attrs), op["stateful"]
        requested = parse_runtime(op["requested"])
        node.requested, node.malformed = requested or UNSET, None if requested else op["requested"]
    return list(nodes.values())
