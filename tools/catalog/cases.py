"""Traces a function for each value of the arguments that choose its ops, such as a resize's method."""

from __future__ import annotations

import json
from itertools import product
from typing import Any

import arguments
import hints
import search
import templates
from arguments import Data
from names import signature
from registry import Limited
from tracing import LAYOUT, Call, Trace, Tracer


def entries(target: str, function: Any, ops: Limited) -> dict[str, Any] | None:
    """The general template, which holds for any arguments, and the cases."""
    tracer = Tracer(function, signature(function))
    found = search.first_call(tracer, hints.calls(target, tracer.parameters))
    call = found and search.wire_literals(tracer, found)
    general = call and templates.entry(tracer, call, ops.host_only)
    if not general:
        return None
    made = {f"template:{target}": general}
    selectors = _selectors(tracer, call, ops.narrow)
    numbers: dict[str, int] = {}  # Values that make the same ops share a case.
    table = {}
    for values in product(*selectors.values()) if selectors else ():
        chosen = _accepted(
            tracer, call._replace(fixed=(*call.fixed, *selectors)), dict(zip(selectors, values))
        )
        if chosen is None or not chosen[1].is_plain:
            continue
        number = numbers.setdefault(chosen[1].skeleton(), len(numbers))
        key = f"template:{target}?{number}"
        made[key] = made.get(key) or templates.entry(tracer, chosen[0], ops.host_only)
        table[json.dumps([{"kind": each.kind} if isinstance(each, Data) else each for each in values])] = (
            number
        )
    if table:
        made[f"cases:{target}"] = [list(selectors), table]
    return made


def _selectors(tracer: Tracer, call: Call, narrow: set[str]) -> dict[str, list[Any]]:
    """The accepted values of each parameter that decides a narrow op or a data format."""
    found = {}
    for name, parameter in tracer.parameters.items():
        given = call.arguments.get(name)
        is_composite = isinstance(given, Data) and given.kind != "dense"
        values = [given, given._replace(kind="dense")] if is_composite else arguments.choices(parameter)
        tried = {value: _accepted(tracer, call, {name: value}) for value in values}
        limits = {value: _limits(each[1], narrow) for value, each in tried.items() if each}
        if len(set(limits.values())) > 1:
            # A dense argument is left to the general template: the linter takes many a composite for one.
            found[name] = [given] if is_composite else list(limits)
    return found


def _limits(trace: Trace, narrow: set[str]) -> frozenset[tuple[str, Any]]:
    limited = (step for step in trace.steps if step.op in narrow or LAYOUT in step.attrs)
    return frozenset((step.op, step.attrs.get(LAYOUT)) for step in limited)


def _accepted(tracer: Tracer, call: Call, chosen: dict[str, Any]) -> tuple[Call, Trace] | None:
    """The call with these arguments, at a rank that suits them: a data format has a letter a dimension."""
    call = call._replace(arguments={**call.arguments, **chosen})
    layout = chosen.get(LAYOUT)
    for rank in dict.fromkeys([len(layout), call.rank] if layout else [call.rank]):
        trace = tracer.trace(call._replace(rank=rank))
        if trace:
            return call._replace(rank=rank), trace
    return None
