"""`heapq`, with which programs pick the least loaded device."""

from __future__ import annotations

import heapq
from collections.abc import Callable

from placelint.interpreter.modelling import (
    Unknown,
    Value,
    attempt,
    current,
    is_unwieldy,
    is_vague,
    more,
    unknown_from,
)
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary


def on_a_list(function: Callable[..., Value], *, writes: bool) -> Callable[..., Value]:
    def run(values: Value, *arguments: Value, **options: Value) -> Value:
        machine, given = current(), [values, *arguments]
        is_certain = type(values) is list and not (writes and machine.journals)
        if is_certain and not options and not is_unwieldy(given) and not is_vague(given):
            machine.closed_prefixes.pop(id(values), None)
            return attempt(function, given, {})
        result = unknown_from("an item in unknown order", *given)
        if writes and isinstance(values, list):
            machine.closed_prefixes.pop(id(values), None)
            list.__init__(values, [Unknown("an item", result.sources), more()])
        return result

    return run


def heapq_module(_library: PythonLibrary) -> LibraryModule:
    names = ("heapify", "heappop", "heappush", "heappushpop", "heapreplace")
    return LibraryModule("heapq", {name: on_a_list(getattr(heapq, name), writes=True) for name in names})
