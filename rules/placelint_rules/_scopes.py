"""Finds the line that gave an op its device."""

from __future__ import annotations

from collections.abc import Iterator

from placelint.graph.devices import UNSET, DeviceName, parse_python
from placelint.graph.nodes import ColocationScope, DeviceScope, Node
from placelint.placement.results import Tie

_MAX_ANCHORS = 64


def scopes_around(node: Node) -> Iterator[DeviceScope]:
    """Innermost first."""
    scope = node.device_scope
    while scope is not None:
        yield scope
        scope = scope.outer


def written(scope: DeviceScope) -> DeviceName | None:
    """The device that a scope names, or None for a device function."""
    return None if scope.shown.endswith(">") else parse_python(scope.shown)


def device_source(node: Node) -> Node:
    """The op whose device `colocate_with` copied onto this one, or else this one."""
    for _ in range(_MAX_ANCHORS):
        anchors = (*(scope.anchor for scope in node.colocation_scopes), *node.colocated_with)
        copied = [a for a in anchors if a is not node and a.requested == node.requested != UNSET]
        if not copied or _asks_for_it(node):
            break
        node = copied[-1]
    return node


def _asks_for_it(node: Node) -> bool:
    scope = node.device_scope
    return scope is not None and scope.by_user and written(scope) == node.requested


def deciding_scope(node: Node, fields: DeviceName = UNSET) -> DeviceScope | None:
    """The innermost scope that may have set one of `fields`, or any field, of the op's device."""
    scopes = list(scopes_around(device_source(node)))
    wanted = [(index, field) for index, field in enumerate(fields) if field is not None]
    # A library that only repeats the device that the user asked for has decided nothing.
    while len(scopes) > 1 and _repeats(scopes[0], scopes[1]):
        del scopes[0]
    for scope in scopes:
        name = written(scope)
        if name is None or any(name[index] == field for index, field in wanted):
            return scope
        if not wanted and name != UNSET and name.matches(node.requested):
            return scope
    return scopes[0] if scopes else None


def _repeats(inner: DeviceScope, outer: DeviceScope) -> bool:
    ours, theirs = written(inner), written(outer)
    return not inner.by_user and ours is not None and theirs is not None and theirs.overlay(ours) == theirs


def differing(device: DeviceName, other: DeviceName) -> DeviceName:
    """The fields of `device` that `other` sets to something else."""
    return DeviceName._make(
        None if theirs in (None, mine) else mine for mine, theirs in zip(device, other, strict=True)
    )


def colocation_of(tie: Tie) -> ColocationScope | None:
    """The `colocate_with` that made a tie."""
    scopes = tie.target.colocation_scopes[::-1]
    source = tie.source.attrs.get("origin", tie.source)
    return next((scope for scope in scopes if scope.anchor is source), scopes[0] if scopes else None)
