"""What a rule says, before its tags are expanded."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from placelint.graph.nodes import Node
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
    )


def span_of(site: Site, message: str = "") -> Span:
    source = site.source
    return Span(source.path, *source.position(site.start), *source.position(site.end), message)
