"""What a run found, over all its projects."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import reduce
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from placelint.messages.blind_spots import BlindSpot, Sight
from placelint.messages.findings import Finding, Omission, Span
from placelint.project.config.installed_rules import RuleInfo
from placelint.project.files.documents import Document, is_notebook, read_content
from placelint.project.files.file_system import Files

if TYPE_CHECKING:
    from placelint.syntax.unit import Unit


class Place(NamedTuple):
    """A line as the user knows it. In a notebook it counts from the start of its cell."""

    path: str  # From the working folder, if it is below it.
    line: int
    cell: int | None = None

    def __str__(self) -> str:
        return (
            f"{self.path}:{self.line}" if self.cell is None else f"{self.path}:cell {self.cell}:{self.line}"
        )


class Sources:
    """The text that was analysed, for showing it."""

    def __init__(self, files: Iterable[Files]) -> None:
        self._files = list(files)

    @property
    def root(self) -> str:
        """Private. That of the outermost project."""
        return self._files[0].root

    def saved(self, path: str) -> bytes:
        """Private. The file's bytes, or those of the buffer that stood for it."""
        data = read_content(path, self._files[0].buffers.get(path)).data
        return data.encode(errors="replace") if isinstance(data, str) else data

    def document(self, path: str) -> Document:
        return self._holder(path).document(path)

    def unit(self, path: str) -> Unit:
        """Private. The file's lowered tree."""
        return self._holder(path).unit(path)

    def _holder(self, path: str) -> Files:
        return next((files for files in self._files if files.knows(path)), self._files[0])

    def line_text(self, path: str, line: int) -> str:
        return self.document(path).line_text(line)

    def place(self, path: str, line: int) -> Place:
        cell, line = self.document(path).cell_and_line(line) if is_notebook(path) else (None, line)
        return Place(self._files[0].shown(path), line, cell)

    def in_cells(self, text: str, notebook: str) -> str:
        """Rewrites each `NOTEBOOK:LINE` in a message to name the cell."""
        mention = r"(?<![\w./-])" + re.escape(self._files[0].shown(notebook)) + r":(\d+)"
        return re.sub(mention, lambda found: str(self.place(notebook, int(found[1]))), text)


class Coverage(NamedTuple):
    scopes: int = 0
    reached: int = 0
    resolved: int = 0
    incomplete: tuple[Omission, ...] = ()  # What may hide a finding: bad files, limits, internal errors.
    skipped: tuple[Omission, ...] = ()  # Why a scope is unreached or unresolved.
    unknown_calls: tuple[tuple[str, int], ...] = ()
    blind_spots: tuple[BlindSpot, ...] = ()  # Those of named files that are not programs.


class Program(NamedTuple):
    path: str
    tensorflow: str
    needs: str  # The least hardware that has every device it asks for, or "".


class VersionUse(NamedTuple):
    """Private. The TensorFlow that a file was found to use, and the modelled versions that stood for it."""

    stated: str  # In the form of `placelint.releases`.
    source: str  # Where that came from, in words, or "".
    judged_as: tuple[str, ...]
    path: str


class Failure(NamedTuple):
    """An internal error: placelint's fault, or a rule's."""

    path: str
    reason: str
    traceback: str = ""


class Result(NamedTuple):
    findings: tuple[Finding, ...]
    coverage: Coverage
    programs: tuple[Program, ...]
    failures: tuple[Failure, ...]
    files: int  # How many were named.
    ignored: int  # Findings hidden by comments.
    baselined: int
    error_on_warning: bool  # As configured.
    sources: Sources
    rules: Mapping[str, RuleInfo]
    sight: Mapping[Program, Sight] = MappingProxyType({})  # For each of `programs`.
    error_on_blind_spot: bool = False  # As configured.
    versions: tuple[VersionUse, ...] = ()

    @property
    def blind_spots(self) -> tuple[BlindSpot, ...]:
        """Those of every program and library, each once."""
        spots = (spot for sight in self.sight.values() for spot in sight.blind_spots)
        return tuple(sorted({*spots, *self.coverage.blind_spots}))

    @property
    def errors(self) -> tuple[Finding, ...]:
        return tuple(finding for finding in self.findings if finding.severity == "error")


def merge_findings(findings: Iterable[Finding]) -> list[Finding]:
    """One for each rule and line: the first error, or else the first warning."""
    merged: dict[tuple[str, int, str], Finding] = {}
    for finding in findings:
        key = finding.span.path, finding.span.line, finding.rule
        first = merged.setdefault(key, finding)
        if first.severity == finding.severity:
            merged[key] = first._replace(profiles=tuple(dict.fromkeys(first.profiles + finding.profiles)))
        elif finding.severity == "error":
            merged[key] = finding
    return sorted(merged.values(), key=lambda finding: (finding.span[:3], finding.rule))


def with_cells(finding: Finding, notebook: str, sources: Sources) -> Finding:
    """For a finding of a notebook, which may have run others."""
    involved = (span.path for span in (finding.span, *finding.related, *finding.chain))
    notebooks = {notebook, *filter(is_notebook, involved)}

    def in_cells(text: str) -> str:
        return reduce(sources.in_cells, notebooks, text)

    def spans(labelled: Iterable[Span]) -> tuple[Span, ...]:
        return tuple(span._replace(message=in_cells(span.message)) for span in labelled)

    return finding._replace(
        message=in_cells(finding.message),
        help=in_cells(finding.help),
        notes=tuple(map(in_cells, finding.notes)),
        span=spans([finding.span])[0],
        related=spans(finding.related),
        chain=spans(finding.chain),
    )


def failure_from(path: str, error: Exception) -> Failure:
    from traceback import format_exception

    return Failure(path, f"{type(error).__name__}: {error}", "".join(format_exception(error, limit=-40)))
