"""The ops that run on a CPU though they ask for another device, or though a GPU is there to take them."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from placelint.graph.devices import UNKNOWN, DeviceName
from placelint.graph.nodes import Node
from placelint.output.reasons import missing_kernel
from placelint.output.survey import PlacedOp, Survey, name_of
from placelint.source import Site

# They compute nothing, and only follow other ops.
_PLUMBING = frozenset({"Const", "NoOp", "_Arg", "_Retval"})


class Fallback(NamedTuple):
    """Ops of one line that are on a CPU for one reason."""

    site: Site
    reason: str
    is_against_request: bool  # They ask for another type of device.
    ops: list[PlacedOp]


def fallbacks(survey: Survey, ops: Iterable[PlacedOp]) -> list[Fallback]:
    """Those that go against a request come first."""
    found: dict[tuple[str, int, str, bool], Fallback] = {}
    for op in ops:
        device = None if op.node.op in _PLUMBING or op.compiled_call else survey.device(op)
        if device is None or device.type != "CPU":
            continue
        first = (survey.first_placed(op.node) if op.node in op.execution.assigned else None) or op
        if reason := _reason(survey, first, device):
            site, is_asked = op.node.stack.site, first.node.requested.type not in (None, "CPU")
            key = site.source.path, site.line, reason, is_asked
            found.setdefault(key, Fallback(site, reason, is_asked, [])).ops.append(op)
    return sorted(found.values(), key=lambda fallback: not fallback.is_against_request)


def _reason(survey: Survey, op: PlacedOp, device: DeviceName) -> str | None:
    node, workings = op.node, survey.workings(op)
    if node.requested.type == "CPU" or survey.eager_resource(op):
        return None
    group = workings.group(node)
    wanted, is_asked = group.constraint.requested, node.requested.type is not None
    if UNKNOWN in (wanted.type, node.requested.type):
        return None
    if wanted.type == "CPU" or group.constraint.assigned.type == "CPU":
        if not is_asked:
            return None
        pins = (pin.node for pin in group.standing_pins() if pin.device.type == "CPU")
        held = (member for member in group.members if member in op.execution.assigned)
        anchor = next(held, None) or next(pins, None)
        if anchor is None:
            return None
        return f"It must share a device with `{name_of(anchor)}`, which is on {device.short}."
    kind = wanted.type or "GPU"
    if not workings.finder.matching(wanted._replace(type=kind, id=None)):
        return f"There is no {wanted.short}, and soft placement is on." if wanted.type else None
    if culprit := group.lacking({kind}):
        return _lack(node, culprit, kind, survey.trace.version)
    priorities = dict(group.constraint.types)
    if not wanted.type and priorities.get("CPU", 0) > priorities.get("GPU", 0):
        return f"The CPU kernel of {node.op} has priority over its GPU kernel."
    return f"Soft placement moves it from {wanted.short}." if wanted.type else None


def _lack(node: Node, culprit: Node, kind: str, version: str) -> str:
    if node.kernels is not None and kind not in dict(node.kernels):
        culprit = node
    lack = missing_kernel(culprit, kind, version)
    if culprit is node:
        return f"{node.op} {lack}."
    return f"It must share a device with `{name_of(culprit)}` ({culprit.op}), which {lack}."
