"""Finds the literal that a string came from, so that a finding can underline it."""

from __future__ import annotations

from collections.abc import Mapping

from placelint.interpreter.evaluate.modules import SourceModule
from placelint.source import Site


class LiteralFinder:
    """A string that is only passed along stays one object, so nothing is recorded while the code runs."""

    def __init__(self, modules: Mapping[str, object]) -> None:
        self._modules = modules
        self._found: dict[
            int, tuple[str, Site | None]
        ] = {}  # The string is kept so that its id stays its own.

    def __call__(self, text: str) -> Site | None:
        if id(text) not in self._found:
            units = {each.unit for each in self._modules.values() if isinstance(each, SourceModule)}
            sites = {
                Site(unit.source, node.start, node.end)
                for unit in units
                for node in unit.literals_that_are(text)
            }
            self._found[id(text)] = text, sites.pop() if len(sites) == 1 and len(text) > 1 else None
        return self._found[id(text)][1]
