"""JSON for scripts. Within a version, fields are added and never removed."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable

from placelint.messages.blind_spots import BlindSpot, Sight
from placelint.messages.findings import Finding, Fix, Omission, Span
from placelint.output.terminal import Style
from placelint.project.files.documents import is_notebook
from placelint.project.results import Program, Result, Sources
from placelint.project.schedule.placing import Placed

_VERSION = 1


def dumps(document: object) -> str:
    return json.dumps(document, indent=2) + "\n"


def render(result: Result, style: Style) -> str:
    sources, coverage = result.sources, result.coverage
    covered = {
        "scopes": coverage.scopes,
        "reached": coverage.reached,
        "resolved": coverage.resolved,
        "incomplete": _omissions(coverage.incomplete, sources),
    }
    if style.verbose:
        covered |= {
            "skipped": _omissions(coverage.skipped, sources),
            "unknown_calls": dict(coverage.unknown_calls),
        }
    return dumps(
        {
            "version": _VERSION,
            "findings": [_finding(finding, sources) for finding in result.findings],
            "coverage": covered,
            "programs": [_program(program, result.sight[program], sources) for program in result.programs],
            "library_blind_spots": _blind_spots(coverage.blind_spots, sources),
        }
    )


def render_placed(placed: Placed, style: Style) -> str:
    graphs = [
        {
            "kind": graph.kind,
            "fails": graph.fails,
            "ops": [{**op._asdict(), **_line(op.path, op.line, placed.sources)} for op in graph.ops],
        }
        for graph in placed.graphs
    ]
    return dumps(
        {"version": _VERSION, "graphs": graphs, "incomplete": _omissions(placed.incomplete, placed.sources)}
    )


def _program(program: Program, sight: Sight, sources: Sources) -> dict[str, object]:
    goal = sight.followed
    return {
        "path": sources.place(program.path, 1).path,
        "tensorflow": program.tensorflow,
        "needs": program.needs or None,
        "needs_are_certain": sight.needs_are_certain,
        "followed": goal and {"kind": goal.kind, **_line(goal.path, goal.line, sources), "call": goal.call},
        "blind_spots": _blind_spots(sight.blind_spots, sources),
    }


def _blind_spots(spots: Iterable[BlindSpot], sources: Sources) -> list[dict[str, object]]:
    return [
        {**_line(spot.path, spot.line, sources), "reason": spot.reason, "help": spot.help} for spot in spots
    ]


def _finding(finding: Finding, sources: Sources) -> dict[str, object]:
    return {
        "rule": finding.rule,
        "severity": finding.severity,
        **_span(finding.span, sources),
        "message": finding.message,
        "label": finding.span.message,
        "help": finding.help,
        "related": [_span(span, sources) for span in finding.related],
        "chain": [_span(span, sources) for span in finding.chain],
        "notes": finding.notes,
        "profiles": finding.profiles,
        "fixes": None if finding.fixes is None else [_fix(fix, sources) for fix in finding.fixes],
    }


def _fix(fix: Fix, sources: Sources) -> dict[str, object]:
    edits = [_span(edit, sources) | {"content": inserted_text(edit, sources)} for edit in fix.edits]
    return {
        "applicability": "safe" if fix.is_safe else "unsafe",
        "message": fix.title,
        "edits": [{key: value for key, value in edit.items() if key != "message"} for edit in edits],
    }


def inserted_text(edit: Span, sources: Sources) -> str:
    """With the line ends of its file."""
    newline = None if is_notebook(edit.path) else re.search(rb"\r\n?|\n", sources.saved(edit.path))
    return edit.message.replace("\n", newline[0].decode()) if newline else edit.message


def _span(span: Span, sources: Sources) -> dict[str, object]:
    return {
        **_line(span.path, span.line, sources),
        "column": span.column,
        "end_line": sources.place(span.path, span.end_line).line,
        "end_column": span.end_column,
        "message": span.message,
    }


def _omissions(omissions: Iterable[Omission], sources: Sources) -> list[dict[str, object]]:
    return [{**_line(path, line, sources), "reason": reason} for path, line, reason in omissions]


def _line(path: str, line: int, sources: Sources) -> dict[str, object]:
    place = sources.place(path, line)
    return {"path": place.path, "line": place.line, **({} if place.cell is None else {"cell": place.cell})}
