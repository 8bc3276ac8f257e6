"""What the formats for CI systems share."""

from __future__ import annotations

import os
from collections import Counter

from placelint.messages.baseline import entry_for
from placelint.messages.findings import Finding
from placelint.output.summary import headline
from placelint.project.files.cache import key_for
from placelint.project.files.disk import relative
from placelint.project.results import Result, Sources


def description(finding: Finding, sources: Sources) -> list[str]:
    """The lines of a finding, for a reader who sees no excerpt."""
    related = [f"{sources.place(span.path, span.line)}: {span.message}" for span in finding.related]
    return [headline(finding), *related, *([f"help: {finding.help}"] if finding.help else [])]


def checkout_path(path: str, variable: str) -> str:
    """The path from the checkout that an environment variable names, or else from the working folder."""
    return relative(path, os.path.realpath(os.environ.get(variable) or "."))


def fingerprints(result: Result) -> list[str]:
    """A distinct one for each finding, which stays the same when its line moves."""
    seen: Counter[object] = Counter()
    prints = []
    for finding in result.findings:
        entry = entry_for(finding, os.getcwd(), result.sources.line_text(*finding.span[:2]))
        seen[entry] += 1
        prints.append(key_for(*entry, seen[entry]))
    return prints
