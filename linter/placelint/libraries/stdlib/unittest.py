"""`unittest`. A test that expects an error catches it; every other assertion holds."""

from __future__ import annotations

from placelint.interpreter.modelling import (
    Entered,
    Imported,
    Lazy,
    Model,
    Unknown,
    Value,
    apply,
    builtin_getattr,
    current,
    enter,
    exit_program,
    unary,
)
from placelint.libraries.namespaces import LibraryModule, no_decoration, nothing
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.contextlib import NullContext, Suppress
from placelint.libraries.stdlib.unittest_marks import ExpectedFailure, Skip

SKIPPED = "its tests are skipped"  # Not an identifier, so the user's code cannot collide with it.


class SkipTest(Exception):
    """Ends a test, or its fixture, as skipped. At a module's top level it skips every test there."""

    def __init__(self, *reason: Value) -> None:
        super().__init__(*reason)
        frame = current().frame
        if frame.variables is frame.module.variables and frame.module.is_lazy:
            frame.variables[SKIPPED] = True


class Raises(Suppress):
    """`assertRaises` or `pytest.raises` as a context manager."""

    def __init__(self, expected: Value) -> None:
        classes = expected if isinstance(expected, tuple) else (expected,)
        super().__init__(*(cls if isinstance(cls, type) else Exception for cls in classes))

    def __enter__(self) -> Value:
        super().__enter__()
        return Unknown(Imported("unittest.raised"))


def expect(expected: Value, call: tuple[Value, ...], keywords: dict[str, Value]) -> Value:
    if not call:
        return Raises(expected)
    with Entered(Raises(expected)):
        apply(call[0], call[1:], keywords)
    return None


class TestCase(Model):
    """`unittest.TestCase`, and those of `absltest` and `parameterized`."""

    __test__ = False
    failureException = AssertionError

    method_name_: Value = "runTest"

    def __init__(self, /, methodName: Value = "runTest", *_arguments: Value, **_keywords: Value) -> None:
        self.method_name_ = methodName

    def __getattr__(self, name: str) -> Value:
        if name.startswith(("assertWarns", "assertLogs", "assertNoLogs")):
            return lambda *_, **__: NullContext(Unknown(Imported("unittest.logs")))
        if name.startswith(("assertRaises", "failUnlessRaises")):
            return self.assertRaisesRegex
        if name.startswith("assert"):
            return nothing
        raise AttributeError(name)

    def assertRaises(self, expected: Value, /, *call: Value, **keywords: Value) -> Value:
        return expect(expected, call, keywords)

    def assertRaisesRegex(
        self, expected: Value = None, _pattern: Value = None, /, *call: Value, **keywords: Value
    ) -> Value:
        return expect(expected, call, keywords)

    def skipTest(self, reason: Value = "") -> None:
        current().throw(SkipTest(reason))

    def fail(self, msg: Value = None) -> None:
        pass  # Often reached only because the error that the test expects comes when the graph runs.

    def debug(self) -> None:
        for name in ("setUp", self.method_name_, "tearDown"):
            apply(builtin_getattr(self, name), (), {})

    def subTest(self, /, *_arguments: Value, **_keywords: Value) -> Value:
        return NullContext()

    def enterContext(self, manager: Value) -> Value:
        return enter(manager)[0]

    enter_context = enterContext
    setUp = tearDown = addCleanup = doCleanups = nothing
    enterClassContext = staticmethod(lambda manager: enter(manager)[0])
    setUpClass = tearDownClass = addClassCleanup = staticmethod(nothing)


def _skip(reason: Value = "") -> Value:
    """It may also be written with no reason, and no parentheses."""
    return Skip()(reason) if callable(reason) and not isinstance(reason, Unknown) else Skip()


TEST_MEMBERS = {
    "TestCase": TestCase,
    "SkipTest": SkipTest,
    "main": lambda *_, **__: exit_program(),
    "skip": _skip,
    "skipIf": lambda condition, reason="": Skip(condition),
    "skipUnless": lambda condition, reason="": Skip(unary("not", condition)),
    "expectedFailure": lambda test_item: ExpectedFailure()(test_item),
    "expectedFailureIf": lambda condition, reason="": ExpectedFailure(condition),
    "skipThisClass": no_decoration,
}


def unittest_module(library: PythonLibrary) -> LibraryModule:
    return LibraryModule("unittest", {**TEST_MEMBERS, "mock": Lazy(lambda: library.module("mock"))})
