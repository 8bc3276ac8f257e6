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
    current,
    enter,
    exit_program,
    find_attribute,
)
from placelint.libraries.namespaces import LibraryModule, no_decoration, nothing, unchanged
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.contextlib import NullContext, Suppress


class SkipTest(Exception):
    pass


class Raises(Suppress):
    def __init__(self, expected: Value) -> None:
        classes = expected if isinstance(expected, tuple) else (expected,)
        super().__init__(*(cls if isinstance(cls, type) else Exception for cls in classes))

    def __enter__(self) -> Value:
        super().__enter__()
        return Unknown(Imported("unittest.raised"))


def _expect(expected: Value, call: tuple[Value, ...], keywords: dict[str, Value]) -> Value:
    if not call:
        return Raises(expected)
    with Entered(Raises(expected)):
        apply(call[0], call[1:], keywords)
    return None


class TestCase(Model):
    __test__ = False
    failureException = AssertionError

    def __init__(self, /, *_arguments: Value, **_keywords: Value) -> None:
        pass

    def __getattr__(self, name: str) -> Value:
        if name.startswith(("assertWarns", "assertLogs", "assertNoLogs")):
            return lambda *_, **__: NullContext(Unknown(Imported("unittest.logs")))
        if name.startswith("assertRaises"):
            return self.assertRaisesRegex
        if name.startswith("assert"):
            return nothing
        raise AttributeError(name)

    def assertRaises(self, expected: Value, /, *call: Value, **keywords: Value) -> Value:
        return _expect(expected, call, keywords)

    def assertRaisesRegex(
        self, expected: Value = None, _pattern: Value = None, /, *call: Value, **keywords: Value
    ) -> Value:
        return _expect(expected, call, keywords)

    def skipTest(self, reason: Value = "") -> None:
        current().throw(SkipTest(reason))

    def fail(self, msg: Value = None) -> None:
        pass  # Often reached only because the error that the test expects comes when the graph runs.

    def subTest(self, /, *_arguments: Value, **_keywords: Value) -> Value:
        return NullContext()

    def enterContext(self, manager: Value) -> Value:
        return enter(manager)[0]

    enter_context = enterContext
    setUp = tearDown = addCleanup = nothing
    setUpClass = tearDownClass = staticmethod(nothing)


def _skip_when(skips: bool) -> Value:
    def factory(condition: Value, reason: Value = "") -> Value:
        is_known = not isinstance(condition, Unknown | Model)
        return _skip() if is_known and bool(condition) is skips else unchanged

    return factory


def _skip(reason: Value = "") -> Value:
    def decorate(test: Value) -> Value:
        def skipped(*_arguments: Value, **_keywords: Value) -> None:
            current().throw(SkipTest(find_attribute(test, "__name__")))

        return test if isinstance(test, type) else skipped

    return decorate


TEST_MEMBERS = {
    "TestCase": TestCase,
    "SkipTest": SkipTest,
    "main": lambda *_, **__: exit_program(),
    "skip": _skip,
    "skipIf": _skip_when(True),
    "skipUnless": _skip_when(False),
    "expectedFailure": unchanged,
    "skipThisClass": no_decoration,
}


def unittest_module(library: PythonLibrary) -> LibraryModule:
    return LibraryModule("unittest", {**TEST_MEMBERS, "mock": Lazy(lambda: library.module("mock"))})
