"""Reads, applies and writes baseline files."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable

from placelint.messages.baseline import AcceptedFinding, accept, entry_for, format_baseline, parse_baseline
from placelint.messages.causes import as_one
from placelint.messages.findings import Finding
from placelint.project.errors import UsageError
from placelint.project.files.disk import read_text, relative, write_atomically
from placelint.project.results import Sources


def new_findings(causes: Iterable[list[Finding]], path: str, sources: Sources) -> list[list[Finding]]:
    """What is left of the findings of each cause.

    An entry for the cause's line accepts them all. Release 0.1.0 wrote one for each line that fails instead.
    """
    unspent = _read(path)

    def is_accepted(finding: Finding) -> bool:
        entry = _entry(finding, path, sources)
        return any(
            accept(entry._replace(rule=rule), unspent) for rule in (finding.rule, finding.former_rule) if rule
        )

    left = []
    for findings in causes:
        whole, new = as_one(findings), [finding for finding in findings if not is_accepted(finding)]
        at_the_cause = [each for each in findings if each.span[:2] == whole.span[:2]]
        if not any(each not in new and each.severity == whole.severity for each in at_the_cause):
            left.append((whole, new))
    return [new for whole, new in left if new and not is_accepted(whole)]


def write_baseline(findings: Iterable[Finding], path: str, sources: Sources) -> None:
    if os.path.exists(path) and (not os.path.isfile(path) or read_text(path).strip()):
        try:
            _read(path)
        except UsageError as problem:
            raise UsageError(f"{problem}; remove it first if it is to be replaced") from None
    text = format_baseline(_entry(finding, path, sources) for finding in findings)
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        write_atomically(path, text.encode())
    except OSError as problem:
        raise UsageError(f"cannot write {path}: {problem.strerror}") from None


def _read(path: str) -> Counter[AcceptedFinding]:
    try:
        return parse_baseline(read_text(path))
    except ValueError as problem:
        raise UsageError(f"baseline {relative(path, os.getcwd())}: {problem}") from None


def _entry(finding: Finding, path: str, sources: Sources) -> AcceptedFinding:
    return entry_for(finding, os.path.dirname(path), sources.line_text(finding.span.path, finding.span.line))
