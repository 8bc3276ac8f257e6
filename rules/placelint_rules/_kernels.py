"""The diagnosis of two tied ops that have kernels for no one type of device."""

from __future__ import annotations

from placelint.graph.nodes import Node
from placelint.messages.diagnoses import Diagnosis, Label
from placelint.placement.results import Conflict
from placelint_rules._conflicts import explained
from placelint_rules._wording import both_called, listed


def disjoint_kernels(conflict: Conflict, at: Label) -> Diagnosis:
    first, second = conflict.ends or (conflict.node, conflict.node)
    ours, theirs = both_called(first, second)
    diagnosis = Diagnosis(
        f"{ours} and {theirs} must share a device, and no type of device runs both",
        at,
        "untie the two, so that each can run where it has a kernel.",
        [
            Label(node.stack.site, f"{name} runs only on {_types(node)}")
            for node, name in ((first, ours), (second, theirs))
            if node.kernels and not {"CPU", "GPU"} <= set(dict(node.kernels))
        ],
    )
    return explained(diagnosis, conflict)


def _types(node: Node) -> str:
    kinds = [kind for kind, _ in node.kernels or ()]
    return listed([kind for kind in kinds if not kind.startswith("XLA")] or kinds)
