"""Expands the tags in a message from the ops that they name."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Final

from placelint.graph.nodes import Node

NOT_AVAILABLE: Final = "<NA>"

# No part of a tag can hold the tag's opening character, so a failed match never rescans a later tag.
_TAG = re.compile(
    r"\^\^node:(?P<name>[^:^]++):(?P<format>[^^]++)\^\^"
    r"|\{\{(?P<kind>node|colocation_node) (?P<runtime_name>[^{}\s]++)\}\}"
)
_FIELD = re.compile(r"\$\{(file|line|devices|colocations)\}")


def interpolate(text: str, nodes: Mapping[str, Node]) -> str:
    """Expands `^^node:NAME:FORMAT^^`, and the runtime's `{{node NAME}}` and `{{colocation_node NAME}}`.

    FORMAT may hold `${file}`, `${line}`, `${devices}` and `${colocations}`. For a name that is not in
    `nodes`, each is `<NA>`. What a tag expands to is never expanded again.
    """

    def expand(tag: re.Match[str]) -> str:
        if tag["name"]:
            node = nodes.get(tag["name"])
            return _FIELD.sub(lambda field: _field(node, field[1]), tag["format"])
        name = tag["runtime_name"]
        node = nodes.get(name)
        defined = f"node {name} (defined at {node.stack.site if node else NOT_AVAILABLE})"
        if node is None or tag["kind"] == "node":
            return defined
        return f"{defined}, which had these scopes:\n{_colocations(node)}\n{_devices(node)}\n"

    return _TAG.sub(expand, text)


def _field(node: Node | None, field: str) -> str:
    if node is None:
        return NOT_AVAILABLE
    if field == "file":
        return node.stack.site.source.shown
    if field == "line":
        return str(node.stack.site.line)
    return _devices(node) if field == "devices" else _colocations(node)


def _devices(node: Node) -> str:
    lines = []
    scope = node.device_scope
    while scope is not None:
        lines.append(f"  with tf.device({scope.shown}): <{scope.stack.site}>")
        scope = scope.outer
    if not lines:
        return "No device assignments were active during op creation."
    return "\n".join(["Device assignments active during op creation:", *reversed(lines)])


def _colocations(node: Node) -> str:
    sites = {scope.anchor.name: scope.stack.site for scope in node.colocation_scopes}
    if not sites:
        return "No node-device colocations were active during op creation."
    lines = [f"  with tf.colocate_with({name}): <{site}>" for name, site in sites.items()]
    return "\n".join(["Node-device colocations active during op creation:", *lines])
