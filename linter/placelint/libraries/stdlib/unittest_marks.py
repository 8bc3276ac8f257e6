"""What decorators tell a test runner about a test. The runner in `analysis/test_runner.py` obeys them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from placelint.interpreter.modelling import (
    NOTHING,
    Model,
    Unknown,
    UserFunction,
    Value,
    find_attribute,
    is_user_class,
)

_MARKS = "test marks"  # Not an identifier, so the user's code cannot collide with it.
_MOST_DECORATORS = 8


def layers_of(test: Value) -> Iterator[Value]:
    """The value, what it wraps, and so on."""

    def unwrap(layer: Value) -> Iterator[Value]:
        while layer is not NOTHING and layer is not None and not isinstance(layer, Unknown):
            yield layer
            layer = None if isinstance(layer, type) else find_attribute(layer, "__wrapped__")

    return islice(unwrap(test), _MOST_DECORATORS)


class TestMark(Model):
    """A decorator that leaves a test or a class as it is, and records itself there."""

    def __call__(self, test: Value) -> Value:
        if isinstance(test, type) and is_user_class(test):
            type.__setattr__(test, _MARKS, [*marks_of(test), self])
        for layer in layers_of(test):
            if isinstance(layer, UserFunction):
                layer.attributes[_MARKS] = [*layer.attributes.get(_MARKS, ()), self]
        return test


class Skip(TestMark):
    """The test is not run if the condition holds."""

    def __init__(self, condition: Value = True) -> None:
        self.condition = condition


class ExpectedFailure(TestMark):
    """The test is meant to raise if the condition holds."""

    def __init__(self, condition: Value = True) -> None:
        self.condition = condition


def marks_of(test: Value) -> list[TestMark]:
    if isinstance(test, type):
        return list(getattr(test, _MARKS, ())) if is_user_class(test) else []
    functions = [layer for layer in layers_of(test) if isinstance(layer, UserFunction)]
    return [mark for function in functions for mark in function.attributes.get(_MARKS, ())]
