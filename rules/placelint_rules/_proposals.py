"""The fixes that several rules propose. Each is only a candidate until the linter has proved it."""

from __future__ import annotations

from collections.abc import Iterator

from placelint.graph.devices import DeviceName
from placelint.graph.nodes import Node
from placelint.messages import edits
from placelint.messages.edits import Proposal, propose
from placelint.source import Site
from placelint.trace import Execution
from placelint_rules._wording import assigned_name, called, device_literal

CPU = DeviceName(type="CPU", id=0)
NO_COLOCATION = "$v1.colocate_with(None, ignore_existing=True)"


def made_on(node: Node, device: DeviceName) -> Iterator[Proposal]:
    """Puts the statement that makes the op under a scope of its own."""
    site, title = node.stack.site, f"Make {called(node)} on {device.short}"
    if not device.is_known:
        return
    scope = f"$tf.device({device_literal(device)})"
    yield propose(title, edits.wrap(site, f"with {scope}"))
    if any(each.by_user for each in node.colocation_scopes):
        yield propose(title, edits.wrap(site, f"with {NO_COLOCATION}, {scope}"))
    elif node.device_scope is not None:  # A device function outside has the last word until it is cleared.
        yield propose(title, edits.wrap(site, f"with $tf.device(None), {scope}"))


def made_beside(node: Node, anchor: Node, execution: Execution) -> Iterator[Proposal]:
    is_graph = execution.kind in ("session", "unrun")
    header = "with $v1.colocate_with($anchor)" if is_graph else "with $tf.device($anchor.device)"
    names = filter(None, [assigned_name(anchor.stack.site)])
    title = f"Make {called(node)} beside {called(anchor)}"
    yield propose(title, edits.wrap_beside(node.stack.site, header, *names))


def widened(variable: Node) -> Proposal:
    return propose(f"Make {called(variable)} int64", edits.widen(variable.stack.site), safety="unsafe")


def soft_placement(execution: Execution) -> Iterator[Proposal]:
    if site := execution.configured_at:
        edit = edits.soften_session(site) if execution.kind == "session" else edits.set_argument(site, "True")
        yield propose("Turn soft placement on", edit, safety="last-resort")


def renamed(site: Site, old: str, new: str, safety: edits.Safety = "safe") -> Proposal:
    return propose(f'Write "{new}" for "{old}"', edits.respell(site, old, new), safety=safety)


def whole_file(site: Site) -> Site:
    return Site(site.source, 0, len(site.source.text))
