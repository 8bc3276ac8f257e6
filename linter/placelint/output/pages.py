"""The rules' manual pages."""

from __future__ import annotations

from collections.abc import Sequence

from placelint.output.json import dumps
from placelint.project.config.installed_rules import RuleInfo


def page(rule: RuleInfo) -> str:
    opt_in = "" if rule.is_default else f" It runs only if selected: `--extend-select {rule.name}`."
    return f"# {rule.name}\n\nSeverity: {rule.severity}.{opt_in}\n\n{rule.page}\n"


def listing(rules: Sequence[RuleInfo]) -> str:
    size = max(len(rule.name) for rule in rules)
    ordered = sorted(rules, key=lambda rule: (rule.severity, not rule.is_default, rule.name))
    return "".join(
        f"{rule.name:{size}}  {rule.severity if rule.is_default else 'opt-in':7}  {rule.summary}\n"
        for rule in ordered
    )


def as_json(rules: Sequence[RuleInfo]) -> str:
    return dumps([{**rule._asdict(), "summary": rule.summary} for rule in rules])
