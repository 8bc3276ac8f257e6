"""SARIF 2.1.0. The chain of ties is a code flow."""

from __future__ import annotations

import os
import re
from pathlib import Path
from urllib.parse import quote

from placelint._version import __version__
from placelint.messages.blind_spots import BLIND_SPOT
from placelint.messages.findings import Finding, Span
from placelint.output.json import dumps
from placelint.output.plain import fingerprints
from placelint.output.summary import headline
from placelint.output.terminal import Style
from placelint.project.config.installed_rules import RuleInfo
from placelint.project.results import Result, Sources

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_BASE = "%SRCROOT%"


def render(result: Result, style: Style) -> str:
    sources = result.sources
    failed = {failure.path for failure in result.failures}
    notifications: list[dict[str, object]] = [
        {
            "level": "error" if path in failed else "warning",
            "message": _message(reason),
            "locations": [_location(Span(path, line, 1, line, 1), sources)],
        }
        for path, line, reason in result.coverage.incomplete
    ]
    notifications += [
        {
            "level": "note",
            "descriptor": {"id": BLIND_SPOT},
            "message": _message(f"{reason}\n{advice}"),
            "locations": [_location(Span(path, line, 1, line, 1), sources)],
        }
        for path, line, reason, advice in result.blind_spots
    ]
    rules = [_rule(rule) for rule in result.rules.values()]
    run = {
        "tool": {"driver": {"name": "placelint", "version": __version__, "rules": rules}},
        "originalUriBaseIds": {_BASE: {"uri": Path.cwd().as_uri().rstrip("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "invocations": [{"executionSuccessful": not failed, "toolExecutionNotifications": notifications}],
        "results": [
            _result(finding, fingerprint, sources)
            for finding, fingerprint in zip(result.findings, fingerprints(result), strict=True)
        ],
    }
    return dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(rule: RuleInfo) -> dict[str, object]:
    return {
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "help": {"text": rule.page, "markdown": rule.page},
        "defaultConfiguration": {"level": rule.severity, "enabled": rule.is_default},
    }


def _result(finding: Finding, fingerprint: str, sources: Sources) -> dict[str, object]:
    result: dict[str, object] = {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": _message("\n".join(filter(None, [headline(finding), finding.help]))),
        "locations": [_location(finding.span, sources)],
        "relatedLocations": [
            {"id": number, **_location(span, sources)} for number, span in enumerate(finding.related, 1)
        ],
        "partialFingerprints": {"placelint/v1": fingerprint},
    }
    if finding.chain:
        steps = [{"location": _location(span, sources)} for span in finding.chain]
        result["codeFlows"] = [{"threadFlows": [{"locations": steps}]}]
    return result


def _location(span: Span, sources: Sources) -> dict[str, object]:
    place = sources.place(span.path, span.line)
    artifact = {"uri": quote(os.fsencode(place.path)), "uriBaseId": _BASE}
    if os.path.isabs(place.path):
        artifact = {"uri": Path(place.path).as_uri()}
    region = {
        "startLine": span.line,
        "startColumn": span.column,
        "endLine": span.end_line,
        "endColumn": span.end_column,
    }
    text = span.message
    if place.cell is not None:  # A line of a cell is not a line of the notebook's file.
        region, text = {"startLine": 1}, f"cell {place.cell}, line {place.line}: {text}".removesuffix(": ")
    location: dict[str, object] = {"physicalLocation": {"artifactLocation": artifact, "region": region}}
    return {**location, "message": _message(text)} if text else location


def _message(text: str) -> dict[str, str]:
    """Braces would be read as placeholders, and square brackets as links."""
    return {"text": re.sub(r"[\[\]\\]", r"\\\g<0>", text).replace("{", "{{").replace("}", "}}")}
