"""`operator`: Python's operators as functions, and its getters."""

from __future__ import annotations

from collections.abc import Callable

from placelint.interpreter import modelling
from placelint.interpreter.modelling import (
    Value,
    apply,
    builtin_getattr,
    call,
    is_vague,
)
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary


def _getter(get: Callable[[Value, Value], Value]) -> Callable[..., Value]:
    def make(*keys: Value) -> Value:
        if len(keys) == 1:
            return lambda owner: get(owner, keys[0])
        return lambda owner: tuple(get(owner, key) for key in keys)

    return make


def _dotted_attribute(owner: Value, path: Value) -> Value:
    for name in [path] if is_vague(path) else path.split("."):
        owner = builtin_getattr(owner, name)
    return owner


def _method_caller(name: Value, /, *arguments: Value, **keywords: Value) -> Value:
    return lambda owner: apply(builtin_getattr(owner, name), arguments, keywords)


def _bound(function: Callable[..., Value], symbol: str) -> Callable[..., Value]:
    return lambda *operands: function(symbol, *operands)


def operator_module(_library: PythonLibrary) -> LibraryModule:
    comparisons = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
    comparisons |= {"is_": "is", "is_not": "is not"}
    arithmetic = {name: symbol for symbol, name in modelling.NAMES.items()}
    arithmetic |= {"and_": "&", "or_": "|", "concat": "+"}
    signs = {"neg": "-", "pos": "+", "invert": "~", "not_": "not"}
    return LibraryModule(
        "operator",
        {
            **{name: _bound(modelling.compare, symbol) for name, symbol in comparisons.items()},
            **{name: _bound(modelling.binary, symbol) for name, symbol in arithmetic.items()},
            **{name: _bound(modelling.unary, symbol) for name, symbol in signs.items()},
            "attrgetter": _getter(_dotted_attribute),
            "contains": modelling.contains,
            "getitem": modelling.get_item,
            "index": lambda value: call(int, value),
            "itemgetter": _getter(modelling.get_item),
            "methodcaller": _method_caller,
            "setitem": modelling.set_item,
            "truth": modelling.truth,
        },
    )
