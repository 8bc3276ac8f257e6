"""Says in plain words where an unknown came from, and what would let the analysis see it."""

from __future__ import annotations

import re

from placelint.interpreter.values.origins import (
    Imported,
    MachineFact,
    Origin,
    Parameter,
    Result,
    Setting,
    Unmodelled,
)
from placelint.source import Site

_MODELLED = ("tensorflow", "tensorflow_estimator", "keras", "tf_keras", "tf_slim")
_CALLEE = re.compile(r"(?:with +)?([A-Za-z_][\w.]*)\s*\(")
_LONGEST_QUOTE = 60

INSTALLED_HELP = "Give `--python .venv` to follow installed packages, or add its folder to `src`."
UNMODELLED_HELP = "Check this call by running it, then add `# placelint: ignore[blind-spot]`."
VALUE_HELP = "Give the value with `--args`, `--devices` or an `--entry` call, or write it in the source."


def is_tensorflows(origin: Origin) -> bool:
    return origin.is_within(*_MODELLED) or isinstance(origin.root, Unmodelled)


def quoted(site: Site) -> str:
    text = " ".join(site.text.split())
    return f"`{text}`" if len(text) <= _LONGEST_QUOTE else f"`{text[: _LONGEST_QUOTE - 3]}...`"


def callee_at(site: Site) -> str:
    """The dotted name that is called there, as it is written, or ""."""
    found = _CALLEE.match(site.text)
    return found[1] if found else ""


def made_at(origin: Origin) -> Site | None:
    """The first call on the way from the origin's root."""
    sites = [step.site for step in origin.chain() if isinstance(step, Result)]
    return sites[-1] if sites else None


def source_of(origin: Origin, site: Site) -> tuple[str, str]:
    """A clause that says why the value is out of sight, and the help. `site` is where it came from."""
    root, written = origin.root, callee_at(site)
    if is_tensorflows(origin):
        return f"`{written or root}` is not modelled", UNMODELLED_HELP
    if isinstance(root, Imported):
        return f"`{root}` is not in the project", INSTALLED_HELP
    subject = f"`{written}`" if written else quoted(site)
    if isinstance(root, Setting):
        return f"{subject} depends on {root}", VALUE_HELP
    if isinstance(root, MachineFact):
        return f"{subject} depends on {root}", "Declare the hardware with `--devices`."
    if isinstance(root, Parameter):
        return f"{subject} depends on the argument `{root}`", "Give it in an `--entry` call."
    return f"{subject} could not be worked out ({root})", VALUE_HELP
