"""What a rule says, before its tags are expanded."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from placelint.graph.nodes import Node
from placelint.messages.edits import Proposal, propose, replace
from placelint.messages.findings import Finding, Severity, Span
from placelint.messages.interpolation import interpolate
from placelint.source import HOLE, Site


class Label(NamedTuple):
    site: Site
    message: str = ""


@dataclass(frozen=True)
class Diagnosis:
    """Any text in it may hold tags such as `^^node:NAME:${devices}^^`, for the ops in `nodes`."""

    message: str
    at: Label
    help: str = ""
    related: Sequence[Label] = ()
    chain: Sequence[Label] = ()
    notes: Sequence[str] = ()
    nodes: Sequence[Node] = ()
    replacement: Sequence[Label] = ()
    is_warning: bool = False  # The rule gives errors, but TensorFlow does not stop this program.
    proposals: Sequence[Proposal] = ()  # Possible fixes, the best first. None is offered until it is proved.
    cause: Label | None = None  # The line to change, if not `at`. Findings that share it are reported as one.
    former_rule: str = ""  # Ignore comments and baselines that name this rule hide it too.


def finding_from(diagnosis: Diagnosis, rule: str, severity: Severity) -> Finding:
    nodes = {node.name: node for node in diagnosis.nodes}

    def expand(text: str) -> str:
        return interpolate(text, nodes).replace(HOLE, "?")

    def spans(labels: Sequence[Label]) -> tuple[Span, ...]:
        return tuple(dict.fromkeys(span_of(label.site, expand(label.message)) for label in labels))

    return Finding(
        rule,
        "warning" if diagnosis.is_warning else severity,
        expand(diagnosis.message),
        spans([diagnosis.at])[0],
        expand(diagnosis.help),
        spans(diagnosis.related),
        spans(diagnosis.chain),
        tuple(map(expand, diagnosis.notes)),
        tuple(span_of(*edit) for edit in diagnosis.replacement),
        proposals=tuple(diagnosis.proposals) or _from_replacement(diagnosis.replacement),
        cause=diagnosis.cause and spans([diagnosis.cause])[0],
        former_rule=diagnosis.former_rule,
    )


def _from_replacement(replacement: Sequence[Label]) -> tuple[Proposal, ...]:
    """The rule has not said that it changes only placement, so it is unsafe."""
    title = f"Replace with {', '.join(edit.message for edit in replacement)}"
    return (
        (propose(title, *(replace(*edit) for edit in replacement), safety="unsafe"),) if replacement else ()
    )


def span_of(site: Site, message: str = "") -> Span:
    source = site.source
    return Span(source.path, *source.position(site.start), *source.position(site.end), message)
