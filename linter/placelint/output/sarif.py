"""SARIF 2.1.0. The chain of ties is a code flow."""

from __future__ import annotations

import os
import re
from pathlib import Path
from urllib.parse import quote

from placelint._version import __version__
from placelint.messages.blind_spots import BLIND_SPOT
from placelint.messages.findings import Finding, Fix, Span
from placelint.output.checkout import Checkout
from placelint.output.json import dumps, inserted_text
from placelint.output.line_hashes import LineHashes
from placelint.output.plain import fingerprints
from placelint.output.summary import headline
from placelint.output.terminal import Style
from placelint.project.config.installed_rules import RuleInfo
from placelint.project.files.documents import is_notebook
from placelint.project.results import Result

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_BASE = "%SRCROOT%"
_LONGEST_DESCRIPTION = 1024  # GitHub's limit.


def render(result: Result, style: Style) -> str:
    checkout = Checkout(result.sources)
    paths = {finding.span.path for finding in result.findings}
    hashes = {path: LineHashes(result.sources.saved(path)) for path in paths}
    failed = {failure.path for failure in result.failures}
    notifications: list[dict[str, object]] = [
        {
            "level": "error" if path in failed else "warning",
            "message": _message(reason),
            "locations": [_location(Span(path, line, 1, line, 1), checkout)],
        }
        for path, line, reason in result.coverage.incomplete
    ]
    notifications += [
        {
            "level": "note",
            "descriptor": {"id": BLIND_SPOT},
            "message": _message(f"{reason}\n{advice}"),
            "locations": [_location(Span(path, line, 1, line, 1), checkout)],
        }
        for path, line, reason, advice in result.blind_spots
    ]
    rules = [_rule(rule) for rule in result.rules.values()]
    run = {
        "tool": {"driver": {"name": "placelint", "version": __version__, "rules": rules}},
        "originalUriBaseIds": {_BASE: {"uri": Path(checkout.root).as_uri().rstrip("/") + "/"}},
        "columnKind": "unicodeCodePoints",
        "invocations": [{"executionSuccessful": not failed, "toolExecutionNotifications": notifications}],
        "results": [
            _result(finding, fingerprint, hashes[finding.span.path], checkout)
            for finding, fingerprint in zip(
                result.findings, fingerprints(result.findings, checkout), strict=True
            )
        ],
    }
    return dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(rule: RuleInfo) -> dict[str, object]:
    return {
        "id": rule.name,
        "shortDescription": {"text": _description(rule.summary)},
        "fullDescription": {"text": _description(rule.page.partition("\n#")[0])},
        "help": {"text": rule.page, "markdown": rule.page},
        "defaultConfiguration": {"level": rule.severity, "enabled": rule.is_default},
    }


def _description(prose: str) -> str:
    """As many whole sentences as fit."""
    text = " ".join(prose.split())
    if len(text) <= _LONGEST_DESCRIPTION:
        return text
    return text[: text.rfind(". ", 0, _LONGEST_DESCRIPTION) + 1 or _LONGEST_DESCRIPTION]


def _result(finding: Finding, fingerprint: str, hashes: LineHashes, checkout: Checkout) -> dict[str, object]:
    result: dict[str, object] = {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": {"text": _linked_text(finding, checkout)},
        "locations": [_location(finding.span, checkout)],
        "relatedLocations": [
            {"id": number, **_location(span, checkout)} for number, span in enumerate(finding.related, 1)
        ],
        "partialFingerprints": {
            "primaryLocationLineHash": hashes.of(checkout.in_file(finding.span).line),
            "placelint/v1": fingerprint,
        },
    }
    if finding.chain:
        steps = [{"location": _location(span, checkout)} for span in finding.chain]
        result["codeFlows"] = [{"threadFlows": [{"locations": steps}]}]
    # A notebook's edits are to its cells, and SARIF can describe only edits to the JSON around them.
    if fixes := [fix for fix in finding.fixes or () if not any(is_notebook(edit.path) for edit in fix.edits)]:
        result["fixes"] = [_fix(fix, checkout) for fix in fixes]
    return result


def _fix(fix: Fix, checkout: Checkout) -> dict[str, object]:
    replacements: dict[str, list[object]] = {}
    for edit in fix.edits:
        inserted = {"text": inserted_text(edit, checkout.sources)}
        replacements.setdefault(edit.path, []).append(
            {"deletedRegion": _region(edit, checkout), "insertedContent": inserted}
        )
    return {
        "description": _message(fix.title),
        "artifactChanges": [
            {"artifactLocation": _artifact(path, checkout), "replacements": each}
            for path, each in replacements.items()
        ],
        "properties": {"applicability": "safe" if fix.is_safe else "unsafe"},
    }


def _linked_text(finding: Finding, checkout: Checkout) -> str:
    """GitHub shows a related location only if the message links to it."""
    place = checkout.sources.place(*finding.span[:2])
    cell = "" if place.cell is None else f"cell {place.cell}, line {place.line}: "
    links = [
        f"[{_escaped(checkout.place(span))}]({number}): {_escaped(span.message)}"
        for number, span in enumerate(finding.related, 1)
    ]
    return "\n".join(filter(None, [cell + _escaped(headline(finding)), *links, _escaped(finding.help)]))


def _location(span: Span, checkout: Checkout) -> dict[str, object]:
    place, text = checkout.sources.place(span.path, span.line), span.message
    if place.cell is not None:
        text = f"cell {place.cell}, line {place.line}: {text}".removesuffix(": ")
    physical = {"artifactLocation": _artifact(span.path, checkout), "region": _region(span, checkout)}
    location: dict[str, object] = {"physicalLocation": physical}
    return {**location, "message": _message(text)} if text else location


def _artifact(path: str, checkout: Checkout) -> dict[str, str]:
    shown = checkout.path(path)
    if os.path.isabs(shown):
        return {"uri": Path(shown).as_uri()}
    return {"uri": quote(os.fsencode(shown)), "uriBaseId": _BASE}


def _region(span: Span, checkout: Checkout) -> dict[str, int]:
    _, line, column, end_line, end_column, _ = checkout.in_file(span)
    return {"startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column}


def _message(text: str) -> dict[str, str]:
    return {"text": _escaped(text)}


def _escaped(text: str) -> str:
    """Braces would be read as placeholders, and square brackets as links."""
    return re.sub(r"[\[\]\\]", r"\\\g<0>", text).replace("{", "{{").replace("}", "}}")
