"""Points from a finding to the line of a settings file that names its device."""

from __future__ import annotations

import re
from collections.abc import Iterable

from placelint.analysis.jobs import Report
from placelint.messages.findings import Finding
from placelint.project.files.file_system import Files
from placelint.project.schedule.loader import Observation
from placelint.settings_files import is_settings_file
from placelint.source import Site, Source

_DEVICE = re.compile(r"\b[cg]pu:\d+", re.IGNORECASE)
_MOST_NOTES = 2


def with_settings_notes(report: Report, observations: Iterable[Observation], files: Files) -> Report:
    """Strings do not remember where they came from, so a note says only that the file names the device."""
    read = (path for kind, path, _ in observations if kind == "file" and is_settings_file(path))
    sources = [files.document(path).source for path in read]
    return report._replace(findings=tuple(_noted(finding, sources) for finding in report.findings))


def _noted(finding: Finding, sources: list[Source]) -> Finding:
    devices = {name.upper() for name in _DEVICE.findall(finding.message)}
    notes = dict.fromkeys(
        f"The program reads settings that name `{match[0]}` ({Site(source, *match.span())})."
        for source in sources
        for match in _DEVICE.finditer(source.text)
        if match[0].upper() in devices
    )
    return finding._replace(notes=(*finding.notes, *list(notes)[:_MOST_NOTES]))
