"""`absl.testing`: `absltest`, and tests that run once for each of their parameters."""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice, product
from types import MethodType

from placelint.interpreter.modelling import (
    Imported,
    Lazy,
    Model,
    Unknown,
    Value,
    apply,
    collect,
    is_open,
)
from placelint.libraries.absl.flagsaver import flagsaver_module
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.unittest import TEST_MEMBERS

_CASES = 3  # Of a parameterized test.


class Parameterized(Model):
    """A test method with its first few cases, each of which is arguments and keywords."""

    def __init__(self, test: Value, cases: list[tuple[list[Value], dict[str, Value]]]) -> None:
        self.__wrapped__ = test
        self.cases = cases

    def __get__(self, instance: Value, _owner: type | None = None) -> Value:
        return self if instance is None else MethodType(self, instance)

    def __call__(self, /, *arguments: Value, **keywords: Value) -> None:
        for extra, named in self.cases:
            apply(self.__wrapped__, [*arguments, *extra], {**named, **keywords})


def _case(case: Value, *, named: bool) -> tuple[list[Value], dict[str, Value]]:
    if isinstance(case, dict) and not is_open(case):
        return [], {name: value for name, value in case.items() if name != "testcase_name"}
    return (list(case[named:]) if isinstance(case, list | tuple) else [case]), {}


def _parameters(*cases: Value, named: bool = False) -> Callable[[Value], Value]:
    is_listed = len(cases) == 1 and not isinstance(cases[0], tuple | dict | str | int | float)
    chosen = (collect(cases[0]) if is_listed else cases)[:_CASES]

    def decorate(test: Value) -> Value:
        if isinstance(test, type) or any(isinstance(case, Unknown) for case in chosen):
            return Unknown(Imported("absl.testing.parameterized.test"))
        return Parameterized(test, [_case(case, named=named) for case in chosen])

    return decorate


def _product(*groups: Value, **choices: Value) -> Value:
    axes = [collect(group) for group in groups]
    axes += [[{name: value} for value in collect(values)] for name, values in choices.items()]
    if any(is_open(axis) or not all(isinstance(part, dict) for part in axis) for axis in axes):
        return Unknown(Imported("absl.testing.parameterized.product"))
    rows = islice(product(*axes), _CASES)
    return _parameters([{name: value for part in row for name, value in part.items()} for row in rows])


def testing_module(library: PythonLibrary) -> LibraryModule:
    parameterized = {
        **TEST_MEMBERS,
        "parameters": _parameters,
        "named_parameters": lambda *cases: _parameters(*cases, named=True),
        "product": _product,
    }
    return LibraryModule(
        "absl.testing",
        {
            "absltest": LibraryModule("absl.testing.absltest", TEST_MEMBERS),
            "flagsaver": Lazy(lambda: flagsaver_module(library.flags_module.get("FLAGS"))),
            "parameterized": LibraryModule("absl.testing.parameterized", parameterized),
        },
    )
