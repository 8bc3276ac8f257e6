"""The installed rules, built in or not. All come through the `placelint.rules` entry point."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

from placelint.messages.findings import Severity
from placelint.messages.suppression import UNUSED_PAGE, UNUSED_RULE
from placelint.project.errors import UsageError
from placelint.project.files.cache import Cache, digest_of_code, key_for

if TYPE_CHECKING:
    from placelint.rule import Rule

_GROUP = "placelint.rules"


class RuleInfo(NamedTuple):
    name: str
    severity: Severity
    is_default: bool
    page: str  # Its first line is a summary.

    @property
    def summary(self) -> str:
        return " ".join(self.page.partition("\n\n")[0].split())


class Registry(NamedTuple):
    """What is known of the rules without importing them."""

    rules: dict[str, RuleInfo]
    digest: str  # Of their code.


def registry(store: Cache) -> Registry:
    key = key_for("rules", list(_distributions())) if store.is_enabled else ""
    match store.load(key):
        case (list(locations), str(digest), list(rows)) if digest_of_code(locations) == digest:
            return Registry({row[0]: RuleInfo(*row) for row in rows}, digest)
    classes, locations = _load()
    rules = [RuleInfo(name, rule.severity, rule.is_default, _page(rule)) for name, rule in classes.items()]
    rules = sorted([*rules, RuleInfo(UNUSED_RULE, "warning", True, UNUSED_PAGE.strip())])
    digest = digest_of_code(locations)
    store.save(key, (locations, digest, [tuple(rule) for rule in rules]))
    return Registry({rule.name: rule for rule in rules}, digest)


def instantiate(names: tuple[str, ...]) -> list[Rule]:
    return [rule() for name, rule in sorted(_load()[0].items()) if name in names]


def _distributions() -> Iterator[tuple[str, int]]:
    """Changes whenever a package is installed or removed, and is far quicker than `importlib.metadata`."""
    for folder in sys.path:
        with suppress(OSError):
            for name in sorted(os.listdir(folder or ".")):
                if name.endswith((".dist-info", ".egg-info")):
                    path = os.path.abspath(os.path.join(folder, name, "entry_points.txt"))
                    yield path, os.stat(path).st_mtime_ns if os.path.exists(path) else 0


@cache
def _load() -> tuple[dict[str, type[Rule]], list[str]]:
    """The rules by name, and the packages that they come from."""
    from importlib.metadata import entry_points

    classes: dict[str, type[Rule]] = {}
    locations: set[str] = set()
    for entry in sorted(entry_points(group=_GROUP), key=lambda entry: entry.name):
        try:
            for rule in _rules_in(entry.load()):
                _check(rule, classes)
                classes[rule.name] = rule
        except Exception as problem:
            cause = f"{type(problem).__name__}: {problem}"
            raise UsageError(f"cannot load the rules of `{entry.name}` ({entry.value}): {cause}") from problem
        top = sys.modules[entry.module.partition(".")[0]]
        locations.update(getattr(top, "__path__", None) or [top.__file__ or ""])
    if not classes:
        raise UsageError("no rules are installed; install placelint with pip, which registers its own")
    return classes, sorted(locations)


def _rules_in(loaded: object) -> Iterator[type[Rule]]:
    from importlib import import_module
    from pkgutil import iter_modules

    from placelint.rule import Rule

    if isinstance(loaded, type) and issubclass(loaded, Rule):
        yield loaded
    elif isinstance(loaded, ModuleType):
        for value in vars(loaded).values():
            if isinstance(value, type) and issubclass(value, Rule) and "name" in vars(value):
                yield value
        for child in iter_modules(getattr(loaded, "__path__", [])):
            if not child.name.startswith("_"):
                yield from _rules_in(import_module(f"{loaded.__name__}.{child.name}"))
    else:
        raise TypeError("the entry point must name a package, a module or a subclass of Rule")


def _check(rule: type[Rule], others: dict[str, type[Rule]]) -> None:
    if not re.fullmatch(r"[a-z][a-z0-9_-]*", rule.name):
        raise ValueError(f"{rule.name!r} is not a rule name, such as `my-rule`")
    if rule.severity not in ("error", "warning"):
        raise ValueError(f"the severity of `{rule.name}` must be 'error' or 'warning'")
    if others.get(rule.name, rule) is not rule or rule.name == UNUSED_RULE:
        raise ValueError(f"there is already a rule called `{rule.name}`")


def _page(rule: type[Rule]) -> str:
    from inspect import cleandoc

    return cleandoc(sys.modules[rule.__module__].__doc__ or rule.__doc__ or rule.name)
