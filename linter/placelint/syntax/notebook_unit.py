"""A notebook's statements, cell by cell."""

from __future__ import annotations

from bisect import bisect_left
from copy import copy
from functools import cached_property
from typing import NamedTuple

from placelint.source import Cell, NotebookSource
from placelint.syntax import tree
from placelint.syntax.tree import Block
from placelint.syntax.unit import Unit


class CellCode(NamedTuple):
    cell: Cell | None  # None for what comes before the first.
    body: Block
    held: Block | None = None  # Code that the cell does not run itself, such as the file that it writes.


class NotebookUnit(Unit):
    source: NotebookSource

    @cached_property
    def body(self) -> Block:
        return tuple(statement for each in self.cells for statement in each.body)

    @cached_property
    def cells(self) -> list[CellCode]:
        """Raises Unparsable."""
        statements = self._plain.body
        lines = [self.source.position(statement.start)[0] for statement in statements]

        def between(first: int, end: int) -> Block:
            return statements[bisect_left(lines, first) : bisect_left(lines, end)]

        cells = [CellCode(None, between(1, 2))]
        for cell in self.source.cells:
            before, rest = between(cell.line, cell.header), between(cell.header, cell.end)
            if cell.body_kind == "held":
                cells.append(CellCode(cell, before + rest[:1], rest[1:]))
            elif cell.body_kind == "scoped" and isinstance(header := rest[0], tree.Expr):
                scope = tree.With(header.start, rest[-1].end, ((header.value, None),), rest[1:])
                cells.append(CellCode(cell, (*before, scope)))
            else:
                cells.append(CellCode(cell, before + rest))
        return cells

    def part(self, body: Block) -> Unit:
        """A file that has only these of the notebook's statements."""
        unit = copy(self._plain)
        unit.body = body
        return unit

    @cached_property
    def _plain(self) -> Unit:
        """The text as one script. It shares this unit's lowered functions."""
        plain = Unit(self.source)
        vars(plain).update({name: vars(self)[name] for name in vars(plain)})
        return plain
