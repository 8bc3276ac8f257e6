"""Reads, applies and writes baseline files."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable

from placelint.messages.baseline import AcceptedFinding, accept, entry_for, format_baseline, parse_baseline
from placelint.messages.findings import Finding
from placelint.project.errors import UsageError
from placelint.project.files.disk import read_text, relative, write_atomically
from placelint.project.results import Sources


def new_findings(findings: Iterable[Finding], path: str, sources: Sources) -> list[Finding]:
    unspent = _read(path)
    return [finding for finding in findings if not accept(_entry(finding, path, sources), unspent)]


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
