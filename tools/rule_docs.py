"""Writes docs/rules.md from the docstrings of the rules: `python -m tools.rule_docs`."""

from __future__ import annotations

import inspect
import pkgutil
import re
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import placelint_rules
from placelint.rule import Rule

MANUAL = Path(__file__).parents[1] / "docs" / "rules.md"
_INTRODUCTION = """\
# Rules

<!-- Generated from the docstrings in rules/placelint_rules by `python -m tools.rule_docs`. -->

An error means that TensorFlow would raise. A warning means that it would run the program, but not as
written, or that the outcome depends on a setting that the source does not show.

The first line of each example names the hardware to pass as `--devices`. The tests run every example
through placelint, and through TensorFlow 2.22 on [the referee](../tools/referee/README.md).
"""


class Page(NamedTuple):
    rule: type[Rule]
    text: str

    def example(self, heading: str) -> str:
        """The program under the heading `Bad` or `Good`."""
        found = re.search(rf"^## {heading}\n\n```python\n(.*?)^```", self.text, re.MULTILINE | re.DOTALL)
        if found is None:
            raise ValueError(f"the docstring of {self.rule.name} has no example under '## {heading}'")
        return found[1]


def pages() -> list[Page]:
    """Errors first, and each kind by name."""
    found = []
    for entry in pkgutil.iter_modules(placelint_rules.__path__, "placelint_rules."):
        module = import_module(entry.name)
        for _, value in inspect.getmembers(module, inspect.isclass):
            if issubclass(value, Rule) and value.__module__ == entry.name:
                found.append(Page(value, inspect.getdoc(module) or ""))
    return sorted(found, key=lambda page: (page.rule.severity, page.rule.name))


def manual() -> str:
    rows = ["| Rule | Severity | Reports |", "|---|---|---|"]
    sections = []
    for rule, text in pages():
        severity = rule.severity if rule.is_default else f"{rule.severity}, opt-in"
        rows.append(f"| [`{rule.name}`](#{rule.name}) | {severity} | {text.splitlines()[0]} |")
        sections.append(f"## {rule.name}\n\n" + re.sub(r"^## ", "### ", text, flags=re.MULTILINE) + "\n")
    return "\n".join([_INTRODUCTION, "\n".join(rows) + "\n", *sections])


if __name__ == "__main__":
    MANUAL.write_text(manual())
