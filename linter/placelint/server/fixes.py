"""Quick fixes. An edit is a span whose message is the new text."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from placelint.messages.findings import Finding, Fix, Span
from placelint.messages.suppression import UNUSED_RULE, read_ignores
from placelint.server.documents import OpenDocument
from placelint.source import Source
from placelint.syntax.comments import comments

# A file's own ignore comment goes below these, which mean something only at the top of a file or a cell.
_PREAMBLE = re.compile(r"#!|%%|[ \t\f]*#.*?coding[:=]")

_Lines: TypeAlias = Mapping[tuple[str, int], str]  # By path and number.


class QuickFix(NamedTuple):
    title: str
    edits: Sequence[Span]
    is_preferred: bool = False


def mending_fixes(finding: Finding, proved: Sequence[Fix], lines: _Lines) -> Iterator[QuickFix]:
    """A respelling is offered even with no proof, since the program may then fail for another reason."""
    respelt = _edited_lines(finding.replacement, lines)
    same = [fix for fix in proved if respelt and _edited_lines(fix.edits, lines) == respelt]
    if finding.replacement and (same or not proved):
        written = ", ".join(edit.message for edit in finding.replacement)
        yield QuickFix(f"Replace with {written}", finding.replacement, is_preferred=True)
    for fix in proved:
        if fix not in same:
            yield QuickFix(fix.title if fix.is_safe else f"{fix.title} (unsafe)", fix.edits, fix.is_safe)


def _edited_lines(edits: Sequence[Span], lines: _Lines) -> _Lines | None:
    """None unless each edit is within one of the lines."""
    edited: dict[tuple[str, int], str] = {}
    for edit in sorted(edits, reverse=True):
        if (place := (edit.path, edit.line)) not in lines or edit.end_line != edit.line:
            return None
        text = edited.get(place, lines[place])
        edited[place] = text[: edit.column - 1] + edit.message + text[edit.end_column - 1 :]
    return edited


def ignoring_fixes(finding: Finding, path: str, document: OpenDocument) -> Iterator[QuickFix]:
    """`path` is the file that the user is in, which may hold only the finding's related lines."""
    source = Source(path, document.joined_text)
    if finding.rule == UNUSED_RULE:
        yield from _removal(finding.span, source)
        return
    spans = [span for span in (finding.span, *finding.related) if span.path == source.path]
    edits = (
        _ignoring(finding.rule, source, line, document)
        for span in spans
        for line in (span.line, span.end_line)
    )
    if edit := next(filter(None, edits), None):
        yield QuickFix(f"Ignore {finding.rule} on this line", [edit])
    if finding.span.path == source.path:
        part = document.part_at(finding.span.line)
        head = enumerate(part.lines[:3][:-1], 1)
        line = part.first_line + max((number for number, text in head if _PREAMBLE.match(text)), default=0)
        comment = f"# placelint: ignore-file[{finding.rule}]\n"
        yield QuickFix(f"Ignore {finding.rule} in this file", [Span(source.path, line, 1, line, 1, comment)])


def _ignoring(rule: str, source: Source, line: int, document: OpenDocument) -> Span | None:
    """None where the line cannot take a comment: it ends inside a string, or with a backslash."""
    text = source.line_text(line)
    for ignore in read_ignores(source):
        end = ignore.span.end_column - 1
        if ignore.span.line == line and ignore.rule and not ignore.is_file_wide:
            return Span(source.path, line, end, line, end, f", {rule}")
    code, comment = text.rstrip(), f"  # placelint: ignore[{rule}]"
    part = document.part_at(line)
    trial = "\n".join([*part.lines[: line - part.first_line], code + comment])
    last = max(((start + len(found), found) for start, found in comments(trial)), default=(0, ""))
    if last[0] != len(trial) or (code.endswith("\\") and last[1] == comment.lstrip()):
        return None
    return Span(source.path, line, len(code) + 1, line, len(text) + 1, comment)


def _removal(comment: Span, source: Source) -> Iterator[QuickFix]:
    """Only where the comment names one rule and says nothing else."""
    text = source.line_text(comment.line)
    is_alone = all(ignore.is_alone for ignore in read_ignores(source) if ignore.span[:3] == comment[:3])
    if is_alone and not text[comment.end_column - 1 :].strip():
        code = text[: comment.column - 1].rstrip()
        edit = comment._replace(column=len(code) + 1, end_column=len(text) + 1, message="")
        if not code and comment.line <= source.text.count("\n"):
            edit = edit._replace(end_line=comment.line + 1, end_column=1)
        yield QuickFix("Remove the unused comment", [edit], is_preferred=True)
