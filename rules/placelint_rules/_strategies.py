"""What the rules about distribution strategies share."""

from __future__ import annotations

import re
from collections.abc import Iterator

from placelint.messages import edits
from placelint.messages.edits import Proposal, propose
from placelint.source import Site, assigned_name
from placelint.trace import CompiledCall, Made, StrategyUse, Trace

_SCOPE_CALL = re.compile(r"([\w.]+)\.scope\(\)")
_MOST_SCOPES = 3


def made_outside(call: CompiledCall, trace: Trace) -> tuple[Made, StrategyUse] | None:
    """What a replica's compiled call cannot reach because it was made outside the scope."""
    strategy = next((each for each in trace.strategies if call.device_scope in each.device_scopes), None)
    if strategy is None or not strategy.mirrors:
        return None
    for variable, device, why in call.resources:
        if why != "no-kernel" and not device.matches(call.device) and variable not in strategy.variables:
            return trace.owners.get(variable, Made("variable", variable.stack)), strategy
    return None


def names_of(strategy: StrategyUse) -> list[str]:
    """What the program calls the strategy."""
    calls = (_SCOPE_CALL.fullmatch(scope.text) for scope in _scopes(strategy))
    names = [*(call[1] for call in calls if call), assigned_name(strategy.stack.site)]
    return list(dict.fromkeys(filter(None, names)))


def under_scope(statement: Site, strategy: StrategyUse, title: str) -> Iterator[Proposal]:
    yield from (propose(title, edits.move_into(statement, scope)) for scope in _scopes(strategy))
    yield from (propose(title, edits.wrap(statement, f"with {name}.scope()")) for name in names_of(strategy))


def _scopes(strategy: StrategyUse) -> list[Site]:
    return list(dict.fromkeys(stack.site for stack in strategy.scopes))[:_MOST_SCOPES]
