"""`absl`: starting a program, logging and tests."""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice, product
from types import MethodType

from placelint.interpreter.modelling import (
    Lazy,
    Model,
    Unknown,
    Value,
    apply,
    call,
    collect,
    current,
    exit_program,
    get_attribute,
    is_open,
)
from placelint.libraries.absl.flags import flags_module
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary

_CASES = 3  # Of a parameterized test.


class UsageError(Exception):
    pass


def _app_module(library: PythonLibrary) -> LibraryModule:
    def run(main: Value = None, argv: Value = None, flags_parser: Value = None) -> None:
        machine = current()
        if main is None:
            program = machine.importer.modules.get("__main__", machine.frame.module)
            main = get_attribute(program, "main")
        parse = library.flags_module.get("FLAGS") if flags_parser is None else flags_parser
        call(main, call(parse, library.argv if argv is None else argv))
        exit_program()

    return LibraryModule(
        "absl.app", {"run": run, "UsageError": UsageError, "flags": Lazy(lambda: library.flags_module)}
    )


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
            return Unknown("absl.testing.parameterized.test")
        return Parameterized(test, [_case(case, named=named) for case in chosen])

    return decorate


def _product(*groups: Value, **choices: Value) -> Value:
    axes = [collect(group) for group in groups]
    axes += [[{name: value} for value in collect(values)] for name, values in choices.items()]
    if any(is_open(axis) or not all(isinstance(part, dict) for part in axis) for axis in axes):
        return Unknown("absl.testing.parameterized.product")
    rows = islice(product(*axes), _CASES)
    return _parameters([{name: value for part in row for name, value in part.items()} for row in rows])


def _testing_module() -> LibraryModule:
    from placelint.libraries.stdlib.unittest import TEST_MEMBERS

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
            "parameterized": LibraryModule("absl.testing.parameterized", parameterized),
        },
    )


def absl_module(library: PythonLibrary) -> LibraryModule:
    return LibraryModule(
        "absl",
        {
            "app": Lazy(lambda: _app_module(library)),
            "flags": Lazy(lambda: flags_module(library)),
            "logging": LibraryModule("absl.logging", {"fatal": lambda *_, **__: exit_program(1)}),
            "testing": Lazy(_testing_module),
        },
    )
