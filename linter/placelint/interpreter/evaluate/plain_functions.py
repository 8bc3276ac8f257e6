"""Defines a long series of plain functions in one step.

A module is run afresh for each function that is checked, so making them all each time would be quadratic.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from weakref import WeakKeyDictionary

from placelint.interpreter.objects.functions import UserFunction
from placelint.interpreter.state.frames import Frame
from placelint.interpreter.values import Lazy, active
from placelint.syntax.tree import Block, Const, Def, Statement
from placelint.syntax.unit import Unit
from placelint.syntax.walk import names_bound_by, walk_scope

_FEWEST_FUNCTIONS = 16


class FunctionSeries:
    """Consecutive top-level functions with no decorator, whose defaults are constants. Runs share it."""

    def __init__(self, nodes: Block) -> None:
        self.nodes = nodes
        self._bindings = {
            node.name: Lazy(partial(self._function, node), is_a_lookup=True)
            for node in nodes
            if isinstance(node, Def)
        }

    def define(self, frame: Frame) -> None:
        series = frame.machine.importer.function_series
        if self in series:  # The file is also loaded under another name.
            frame.machine.execute(self.nodes, frame)
        else:
            series[self] = frame, {}
            frame.variables.update(self._bindings)

    def _function(self, node: Def) -> UserFunction:
        frame, made = active.machine.importer.function_series[self]
        if node not in made:
            defaults = {name: given.value for name, _, given in node.parameters if isinstance(given, Const)}
            made[node] = UserFunction(node, frame, defaults)
        return made[node]


_PARTS: WeakKeyDictionary[Unit, list[Statement | FunctionSeries]] = WeakKeyDictionary()


def top_level_parts(unit: Unit) -> list[Statement | FunctionSeries]:
    if unit not in _PARTS:
        _PARTS[unit] = list(_parts(unit.body))
    return _PARTS[unit]


def _parts(body: Block) -> Iterator[Statement | FunctionSeries]:
    if sum(type(node) is Def for node in body) < _FEWEST_FUNCTIONS:
        yield from body
        return
    bindings = Counter(name for node in walk_scope(body) for name in names_bound_by((node,)))

    def is_plain(node: Statement) -> bool:
        if not isinstance(node, Def) or node.decorators or bindings[node.name] > 1:
            return False
        return all(default is None or type(default) is Const for _, _, default in node.parameters)

    for are_plain, group in groupby(body, is_plain):
        nodes = tuple(group)
        yield from [FunctionSeries(nodes)] if are_plain and len(nodes) >= _FEWEST_FUNCTIONS else nodes
