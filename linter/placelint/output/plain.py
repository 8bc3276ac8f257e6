"""What the formats for CI systems share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from placelint.messages.baseline import entry_for
from placelint.messages.findings import Finding
from placelint.output.checkout import Checkout
from placelint.output.summary import headline
from placelint.project.files.cache import key_for


def description(finding: Finding, checkout: Checkout) -> list[str]:
    """The lines of a finding, for a reader who sees no excerpt."""
    related = [f"{checkout.place(span)}: {span.message}" for span in finding.related]
    return [headline(finding), *related, *([f"help: {finding.help}"] if finding.help else [])]


def fingerprints(findings: Iterable[Finding], checkout: Checkout) -> list[str]:
    """A distinct one for each finding in the repository, which stays the same when its line moves."""
    seen: Counter[object] = Counter()
    prints = []
    for finding in findings:
        entry = entry_for(finding, checkout.root, checkout.sources.line_text(*finding.span[:2]))
        seen[entry] += 1
        prints.append(key_for(*entry, seen[entry]))
    return prints
