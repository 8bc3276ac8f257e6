"""What the rules about distribution strategies share."""

from __future__ import annotations

from placelint.trace import CompiledCall, Made, StrategyUse, Trace


def made_outside(call: CompiledCall, trace: Trace) -> tuple[Made, StrategyUse] | None:
    """What a replica's compiled call cannot reach because it was made outside the scope."""
    strategy = next((each for each in trace.strategies if call.device_scope in each.device_scopes), None)
    if strategy is None or not strategy.mirrors:
        return None
    for variable, device, why in call.resources:
        if why != "no-kernel" and not device.matches(call.device) and variable not in strategy.variables:
            return trace.owners.get(variable, Made("variable", variable.stack)), strategy
    return None
