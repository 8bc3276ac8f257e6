"""Workflow commands that GitHub Actions shows as annotations."""

from __future__ import annotations

from collections.abc import Iterable

from placelint.messages.blind_spots import BLIND_SPOT
from placelint.messages.findings import Span
from placelint.output.checkout import Checkout
from placelint.output.plain import description
from placelint.output.terminal import Style, printable
from placelint.project.results import Result


def render(result: Result, style: Style) -> str:
    checkout = Checkout(result.sources)
    commands = [
        _command(finding.severity, finding.rule, finding.span, description(finding, checkout), checkout)
        for finding in result.findings
    ]
    commands += [
        _command("warning", "incomplete", Span(path, line, 1, line, 1), [reason], checkout)
        for path, line, reason in result.coverage.incomplete
    ]
    commands += [
        _command("notice", BLIND_SPOT, Span(path, line, 1, line, 1), [reason, f"help: {advice}"], checkout)
        for path, line, reason, advice in result.blind_spots
    ]
    return "".join(commands)


def _command(level: str, rule: str, span: Span, lines: Iterable[str], checkout: Checkout) -> str:
    saved = checkout.in_file(span)
    properties: dict[str, object] = {
        "title": f"placelint ({rule})",
        "file": checkout.path(span.path),
        "line": saved.line,
        "endLine": saved.end_line,
    }
    if saved.line == saved.end_line:  # GitHub takes columns only within one line.
        properties |= {"col": saved.column, "endColumn": saved.end_column}
    listed = ",".join(f"{name}={_property(str(value))}" for name, value in properties.items())
    message = "%0A".join(map(_escaped, lines))
    return f"::{level} {listed}::{_escaped(checkout.place(span))}:{span.column}: {message}\n"


def _escaped(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(text: str) -> str:
    return _escaped(text).replace(":", "%3A").replace(",", "%2C")
