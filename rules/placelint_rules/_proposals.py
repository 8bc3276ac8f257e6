"""The fixes that several rules propose. Each is only a candidate until the linter has proved it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from placelint.graph.devices import DeviceName
from placelint.graph.nodes import Node
from placelint.messages import edits
from placelint.messages.edits import Proposal, propose
from placelint.source import Site, assigned_name
from placelint.trace import Execution
from placelint_rules._scopes import deciding_scope
from placelint_rules._wording import called, device_literal

CPU = DeviceName(type="CPU", id=0)
NO_COLOCATION = "$v1.colocate_with(None, ignore_existing=True)"


def made_on(node: Node, device: DeviceName) -> Iterator[Proposal]:
    """Puts the statement that makes the op under a scope of its own."""
    site, title = node.stack.site, f"Make {called(node)} on {device.short}"
    if not device.is_known:
        return
    scope = f"$tf.device({device_literal(device)})"
    # One name in place of a computed one would gather all that the line makes on one accelerator or task.
    asker = deciding_scope(node)
    is_computed = asker is not None and asker.by_user and asker.shown not in asker.stack.site.text
    safety: edits.Safety = "unsafe" if is_computed and device != CPU else "safe"
    yield propose(title, edits.wrap(site, f"with {scope}"), safety=safety)
    if any(each.by_user for each in node.colocation_scopes):
        yield propose(title, edits.wrap(site, f"with {NO_COLOCATION}, {scope}"), safety=safety)
    elif node.device_scope is not None:  # A device function outside has the last word until it is cleared.
        yield propose(title, edits.wrap(site, f"with $tf.device(None), {scope}"), safety=safety)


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


def as_unsafe(proposals: Iterable[Proposal]) -> list[Proposal]:
    """For a program that may well work: a scope around a whole statement moves more than was moved before."""
    return [each._replace(safety="unsafe") if each.safety == "safe" else each for each in proposals]


def renamed(site: Site, old: str, new: str, safety: edits.Safety = "safe") -> Proposal:
    return propose(f'Write "{new}" for "{old}"', edits.respell(site, old, new), safety=safety)


def whole_file(site: Site) -> Site:
    return Site(site.source, 0, len(site.source.text))
