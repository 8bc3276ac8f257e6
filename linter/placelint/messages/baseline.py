"""A file of accepted findings. An entry holds the text of the line, so it survives the line's moving."""

from __future__ import annotations

import json
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import Final, NamedTuple

from placelint.messages.findings import Finding
from placelint.paths import path_from

VERSION: Final = 1


class AcceptedFinding(NamedTuple):
    path: str  # From the baseline's folder, with forward slashes.
    rule: str
    severity: str
    code: str


def entry_for(finding: Finding, folder: str, line_text: str) -> AcceptedFinding:
    return _entry(path_from(folder, finding.span.path), finding.rule, finding.severity, line_text)


def _entry(path: str, rule: str, severity: str, code: str) -> AcceptedFinding:
    """The same on every system: macOS may decompose the accents that others leave whole."""
    path, code = (unicodedata.normalize("NFC", text) for text in (path, code))
    return AcceptedFinding(path.replace("\\", "/"), rule, severity, "".join(code.split()))


def format_baseline(entries: Iterable[AcceptedFinding]) -> str:
    listed = [{**entry._asdict(), "count": count} for entry, count in sorted(Counter(entries).items())]
    return json.dumps({"version": VERSION, "findings": listed}, indent=2) + "\n"


def parse_baseline(text: str) -> Counter[AcceptedFinding]:
    """Raises ValueError, with a cause fit to show, for anything but a baseline of this version."""
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as problem:
        raise ValueError(f"not valid JSON ({problem})") from None
    match document:
        case {"version": version} if version != VERSION:
            raise ValueError(f"its format is version {version!r}, and this placelint reads version {VERSION}")
        case {"version": _, "findings": list(listed)}:
            return _counts(listed)
    raise ValueError("not a placelint baseline")


def _counts(listed: list[object]) -> Counter[AcceptedFinding]:
    counts: Counter[AcceptedFinding] = Counter()
    for number, item in enumerate(listed, 1):
        match item:
            case {
                "path": str(path),
                "rule": str(rule),
                "severity": str(severity),
                "code": str(code),
                "count": int(count),
            }:
                counts[_entry(path, rule, severity, code)] += count
            case _:
                raise ValueError(f"entry {number} needs a path, rule, severity, code and count")
    return counts


def accept(entry: AcceptedFinding, unspent: Counter[AcceptedFinding]) -> bool:
    """Uses up a matching entry, if one is left. An accepted warning does not cover an error."""
    for candidate in (entry, entry._replace(severity="error")):
        if unspent[candidate] > 0:
            unspent[candidate] -= 1
            return True
    return False
