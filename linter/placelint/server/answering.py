"""Answers the server's questions through the API."""

from __future__ import annotations

import sys
from collections.abc import Container, Iterable
from contextlib import suppress

from placelint.api import Result, Span, UsageError, Workspace
from placelint.output.survey import Survey
from placelint.project.files.disk import read_bytes
from placelint.project.files.documents import is_notebook
from placelint.project.results import Sources, failure_from
from placelint.server.annotations import Annotations
from placelint.server.interrupting import Effort, Withdrawn
from placelint.server.markup import MARKDOWN, PLAIN
from placelint.server.questions import (
    Answer,
    Check,
    Checked,
    Hints,
    Hover,
    Prove,
    Proved,
    Question,
    Refusal,
    Snapshot,
)

_MOST_PROGRAMS_TRIED = 4


class Analyst:
    _workspace: Workspace

    def __init__(self) -> None:
        self._snapshot: Snapshot | None = None
        self._unsaved: dict[str, str] = {}
        self._annotations: dict[tuple[str, str], Annotations] = {}

    def forget_placements(self) -> None:
        self._annotations.clear()

    def answer(self, question: Question, attempt: Effort) -> Answer:
        try:
            with attempt:
                return self._answer(question, attempt)
        except Withdrawn:
            return Refusal("withdrawn")
        except UsageError as problem:
            return Refusal(str(problem))
        except Exception as error:
            failure = failure_from(question.path, error)
            print(failure.traceback, file=sys.stderr)
            return Refusal(f"internal error: {failure.reason}")

    def _answer(self, question: Question, attempt: Effort) -> Answer:
        self._adopt(question.snapshot)
        if isinstance(question, Check):
            progress = attempt.stop_if_withdrawn
            result = self._workspace.check(question.path, buffers=self._unsaved, progress=progress)
            return _checked(result, question.snapshot.buffers)
        if isinstance(question, Prove):
            return self._prove(question)
        for program in _programs_to_try(question):
            attempt.stop_if_withdrawn()
            annotations = self._annotate(question.path, program)
            if annotations.has_ops and isinstance(question, Hover):
                return annotations.hover(
                    question.line, question.column, MARKDOWN if question.is_markdown else PLAIN
                )
            if annotations.has_ops:
                return annotations.hints()
        return []

    def _prove(self, question: Prove) -> Proved:
        from placelint.server.proved_fixes import as_one_fix, for_the_editor

        snapshot, path, finding = question
        if finding is not None:
            return for_the_editor(
                self._workspace.fixes(finding, path, buffers=self._unsaved), snapshot.buffers
            )
        buffers = {**self._unsaved, path: snapshot.buffers[path]}
        return Proved(tuple(as_one_fix(self._workspace.fix(path, buffers=buffers, only_buffers=True))))

    def _adopt(self, snapshot: Snapshot) -> None:
        if self._snapshot is None or self._snapshot.options != snapshot.options:
            self._workspace = Workspace(snapshot.options)
        if self._snapshot is None or self._snapshot.number != snapshot.number:
            self.forget_placements()
            # Results are cached only for files on disk.
            buffers = snapshot.buffers.items()
            self._unsaved = {path: text for path, text in buffers if not _is_saved(path, text)}
        self._snapshot = snapshot

    def _annotate(self, path: str, program: str) -> Annotations:
        if (path, program) not in self._annotations:
            survey = Survey(self._workspace.place(program, buffers=self._unsaved))
            self._annotations[path, program] = Annotations(survey, path)
        return self._annotations[path, program]


def _is_saved(path: str, text: str) -> bool:
    with suppress(OSError, UnicodeEncodeError):
        return read_bytes(path) == text.encode()
    return False


def _programs_to_try(question: Hints | Hover) -> list[str]:
    """A helper's ops get their devices from a program that imports it."""
    others = [program for program in question.programs if program != question.path]
    own = [question.path]
    tried = others[:_MOST_PROGRAMS_TRIED]
    return own + tried if question.path in question.programs else tried + own


def _checked(result: Result, open_paths: Container[str]) -> Checked:
    sources = result.sources
    for failure in result.failures:
        print(failure.traceback, file=sys.stderr)

    def has_address(path: str) -> bool:
        """An editor cannot address a line of a notebook that it has not opened."""
        return path in open_paths or not is_notebook(path)

    def addressed(spans: Iterable[Span]) -> tuple[Span, ...]:
        return tuple(span if has_address(span.path) else _naming_the_cell(span, sources) for span in spans)

    findings = tuple(
        finding._replace(
            span=addressed([finding.span])[0],
            related=addressed(finding.related),
            chain=addressed(finding.chain),
            replacement=tuple(edit for edit in finding.replacement if has_address(edit.path)),
        )
        for finding in result.findings
    )
    incomplete = tuple(each for each in result.coverage.incomplete if has_address(each.path))
    spans = (span for each in findings for span in (each.span, *each.related, *each.chain, *each.replacement))
    wanted = {(span.path, line) for span in spans for line in (span.line, span.end_line)}
    wanted.update((path, line) for path, line, _ in incomplete)
    blind_spots = tuple(spot for spot in result.blind_spots if has_address(spot.path))
    wanted.update((spot.path, spot.line) for spot in blind_spots)
    programs = tuple(dict.fromkeys(program.path for program in result.programs))
    lines = {place: sources.line_text(*place) for place in wanted}
    return Checked(findings, incomplete, programs, lines, blind_spots)


def _naming_the_cell(span: Span, sources: Sources) -> Span:
    return Span(span.path, 1, 1, 1, 1, f"{sources.place(span.path, span.line)}: {span.message}")
