"""A program's variables, each with its device."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from placelint.output.survey import PlacedOp, Survey
from placelint.placement.ops import is_variable

_REPLICA = re.compile(r"/replica_\d+$")


class Variable(NamedTuple):
    name: str
    copies: list[PlacedOp]  # One, or one for each replica of a strategy that mirrors it.

    @property
    def dtype(self) -> str | None:
        dtype = self.copies[0].node.attrs.get("dtype")
        return dtype if isinstance(dtype, str) else None


def variables(survey: Survey, ops: Iterable[PlacedOp]) -> list[Variable]:
    """Those that the ops make, or take as a function's arguments."""
    made: dict[PlacedOp, None] = {}
    for op in ops:
        if is_variable(op.node.attrs.get("variable", op.node)) and not op.node.inputs:
            is_new = is_variable(op.node) and op.execution.kind != "eager"
            made[op if is_new else survey.first_placed(op.node) or op] = None
    found: list[Variable] = []
    latest: dict[tuple[str, object], Variable] = {}
    for op in made:
        name = _REPLICA.sub("", op.name)
        key = name, op.node.stack
        if name == op.name or key not in latest:
            latest[key] = Variable(name, [])
            found.append(latest[key])
        latest[key].copies.append(op)
    return found
