"""What the rules for the placer's conflicts share: labels, the chain of ties and notes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

from placelint.graph.devices import UNSET, DeviceName
from placelint.graph.nodes import Node
from placelint.messages.diagnoses import Diagnosis, Label
from placelint.placement.results import Conflict, ConflictKind, Pin, Tie
from placelint.trace import Execution, Trace
from placelint_rules._proposals import soft_placement
from placelint_rules._scopes import colocation_of, deciding_scope, device_source, differing, scopes_around
from placelint_rules._wording import both_called, called, capitalised, soft_switch

Diagnoser: TypeAlias = Callable[[Conflict, Execution, Trace], Diagnosis]

_ABOUT_A_NAME = ("missing-device", "malformed-device")


def diagnose_each(trace: Trace, kind: ConflictKind, diagnose: Diagnoser) -> Iterator[Diagnosis]:
    first_joins: dict[frozenset[Node], Label] = {}
    asked: set[object] = set()
    for execution in trace.executions:
        if execution.is_expected or not execution.placement.conflicts:
            continue
        for conflict in once_a_place(c for c in execution.placement.conflicts if c.kind == kind):
            if execution.kind in ("eager", "function") and kind in _ABOUT_A_NAME:
                # Each of a model's thousands of ops fails by itself, and all for the same reason.
                request = _request(conflict)
                if request in asked:
                    continue
                asked.add(request)
            diagnosis = _with_soft_placement(diagnose(conflict, execution, trace), conflict, execution)
            if kind == "resource-edge-conflict" and len(conflict.pins) == 2:
                # Two resources are apart for one reason, however many ops join them.
                first = first_joins.setdefault(frozenset(pin.node for pin in conflict.pins), diagnosis.at)
                diagnosis = replace(diagnosis, cause=first)
            yield diagnosis


def _request(conflict: Conflict) -> object:
    """The same for conflicts that one scope, entered any number of times, has caused."""
    node = conflict.node
    scopes = tuple((scope.shown, scope.stack.site) for scope in scopes_around(device_source(node)))
    return scopes or node.stack.site, node.requested, conflict.wanted


def once_a_place(conflicts: Iterable[Conflict]) -> Iterable[Conflict]:
    """One conflict for each call in the source, about an op that the user would know if there is one."""
    chosen: dict[object, Conflict] = {}
    for conflict in sorted(conflicts, key=lambda each: obscurity(each.node)):
        scope = conflict.node.device_scope
        chosen.setdefault((conflict.kind, conflict.node.stack.site, scope and scope.stack.site), conflict)
    users = {_task(each) for each in chosen.values() if not _is_an_echo(each)}
    return [each for each in chosen.values() if not _is_an_echo(each) or _task(each) not in users]


def _is_an_echo(conflict: Conflict) -> bool:
    """Whether a library only copied a bad device from another op, as `tf.group` and Saver do."""
    scope = deciding_scope(conflict.node) if conflict.kind in _ABOUT_A_NAME else None
    return scope is not None and not scope.by_user


def _task(conflict: Conflict) -> tuple[object, ...]:
    return conflict.kind, conflict.node.requested.job, conflict.node.requested.task


def obscurity(node: Node) -> tuple[bool, bool]:
    return node.internal, node.op == "Const"


def _with_soft_placement(diagnosis: Diagnosis, conflict: Conflict, execution: Execution) -> Diagnosis:
    if not conflict.soft_helps:
        return replace(diagnosis, help=f"{diagnosis.help} Soft placement does not help.")
    related = list(diagnosis.related)
    if execution.configured_at is not None:
        related.append(Label(execution.configured_at, "soft placement is off here"))
    advice = f"{diagnosis.help} Soft placement also gets past it: use {soft_switch(execution)}."
    proposals = [*diagnosis.proposals, *soft_placement(execution)]
    return replace(diagnosis, help=advice, related=related, proposals=proposals)


def pin_label(pin: Pin, name: str = "", fields: DeviceName = UNSET) -> Label:
    """Marks the scope that put an op on its device."""
    name = name or called(pin.node)
    scope = deciding_scope(pin.node, fields)
    if pin.why == "assigned" and (scope is None or not pin.node.requested.matches(pin.device)):
        return Label(pin.node.stack.site, f"{name} is made here, and is already on {pin.device.short}")
    site = scope.stack.site if scope else device_source(pin.node).stack.site
    return Label(site, f"pins {name} to {pin.device.short}")


def opposed_labels(first: Pin, second: Pin) -> list[Label]:
    ours, theirs = both_called(first.node, second.node)
    return [
        pin_label(first, ours, differing(first.device, second.device)),
        pin_label(second, theirs, differing(second.device, first.device)),
    ]


def tie_label(tie: Tie) -> Label:
    source, target = both_called(tie.source, tie.target)
    site = tie.target.stack.site
    if tie.kind == "colocation":
        scope = colocation_of(tie)
        if scope is not None and scope.by_user:
            return Label(scope.stack.site, f"colocates {target} with {source}")
        return Label(site, f"TensorFlow colocates {target} with {source}")
    if tie.kind == "call":
        return Label(site, f"a function call passes the resource from {source} to {target}")
    how = {"resource": "as a resource input", "ref": "by reference", "dataset": "as its input dataset"}
    return Label(site, f"{target} takes {source} {how[tie.kind]}")


def explained(diagnosis: Diagnosis, conflict: Conflict, pins: Sequence[Pin] = ()) -> Diagnosis:
    """Adds the chain of ties, unless the op at fault makes them all, and the scopes of each pinned op."""
    is_direct = all(tie.target is conflict.node for tie in conflict.chain)
    chain = [] if is_direct else [tie_label(tie) for tie in conflict.chain]
    return with_notes(replace(diagnosis, chain=chain), [pin.node for pin in pins or conflict.pins])


def with_notes(diagnosis: Diagnosis, nodes: Sequence[Node]) -> Diagnosis:
    """Adds a note on the scopes that each op was made under."""
    nodes = list(dict.fromkeys(nodes))
    names = both_called(*nodes) if len(nodes) == 2 else [called(node) for node in nodes]
    # Tags find ops by name, and eager ops share names.
    tagged = [replace(node, name=f"op{number}") for number, node in enumerate(nodes)]
    notes = []
    for name, node in zip(names, tagged, strict=True):
        fields = ["${devices}"] if node.device_scope or not node.colocation_scopes else []
        fields += ["${colocations}"] if node.colocation_scopes else []
        scopes = "\n".join(f"^^node:{node.name}:{field}^^" for field in fields)
        notes.append(f"{capitalised(name)} (^^node:{node.name}:${{file}}:${{line}}^^). {scopes}")
    return replace(diagnosis, notes=[*diagnosis.notes, *notes], nodes=tagged)
