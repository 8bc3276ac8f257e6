"""Which of the user's functions a piece of source is in."""

from __future__ import annotations

from contextlib import suppress
from typing import Final

from placelint.project.results import Sources
from placelint.source import Site
from placelint.syntax import tree
from placelint.syntax.errors import Unparsable
from placelint.syntax.walk import walk_scope

TOP_LEVEL: Final = "top level"


class FunctionNames:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._definitions: dict[tuple[str, int | None], list[tree.Def | tree.Class]] = {}

    def at(self, site: Site) -> str:
        """Such as `Model.call`."""
        names: list[str] = []
        around = None
        while around := next(
            (each for each in self._inside(site.source.path, around) if each.start <= site.start < each.end),
            None,
        ):
            names.append(around.name)
        return ".".join(names) or TOP_LEVEL

    def _inside(self, path: str, outer: tree.Def | tree.Class | None) -> list[tree.Def | tree.Class]:
        key = path, None if outer is None else outer.start
        if key not in self._definitions:
            unit = self._sources.unit(path)
            body: tree.Block = ()
            with suppress(Unparsable):
                if isinstance(outer, tree.Def):
                    body = unit.code(outer).body
                else:
                    body = unit.body if outer is None else outer.body
            nodes = walk_scope(body)
            self._definitions[key] = [node for node in nodes if isinstance(node, tree.Def | tree.Class)]
        return self._definitions[key]
