"""Makes a warning of an error that may not happen."""

from __future__ import annotations

from placelint.messages.diagnoses import span_of
from placelint.messages.findings import Finding
from placelint.source import Site


def demoted(finding: Finding, note: str, condition: Site | None = None) -> Finding:
    related = (
        (*finding.related, span_of(condition, "it depends on this condition"))
        if condition
        else finding.related
    )
    return finding._replace(severity="warning", notes=(*finding.notes, note), related=related)
