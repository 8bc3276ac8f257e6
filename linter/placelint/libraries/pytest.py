"""`pytest`: marks, fixtures, `raises`, skips, and the fixture `monkeypatch`."""

from __future__ import annotations

from typing import NoReturn

from placelint.interpreter.modelling import (
    NOTHING,
    Declined,
    Model,
    Unknown,
    Value,
    collect,
    current,
    delete_item,
    is_vague,
    set_attribute,
    set_item,
    to_text,
)
from placelint.libraries.namespaces import LibraryModule, nothing
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.contextlib import NullContext
from placelint.libraries.stdlib.importlib import import_module
from placelint.libraries.stdlib.pydoc import locate
from placelint.libraries.stdlib.unittest import SkipTest, expect
from placelint.libraries.stdlib.unittest_marks import ExpectedFailure, Skip, TestMark


class Fixture(TestMark):
    """`pytest.fixture`: the function runs before each test that names it, or before all if `autouse`."""

    def __init__(self, name: Value, autouse: Value) -> None:
        self.name, self.autouse = name, autouse


class UsesFixtures(TestMark):
    """`pytest.mark.usefixtures`."""

    def __init__(self, *names: Value) -> None:
        self.names = [name for name in names if isinstance(name, str)]


class Parametrize(TestMark):
    """`pytest.mark.parametrize`. The parameters that it names are unknown, and are not fixtures."""

    def __init__(self, argnames: Value, *_values: Value, **_options: Value) -> None:
        names = argnames.replace(",", " ").split() if isinstance(argnames, str) else collect(argnames)
        self.names = [name for name in names if isinstance(name, str)]


class MarkFactory(Model):
    """A member of `pytest.mark`, which may be used as it is or first be given a condition."""

    def __init__(self, kind: type[Skip | ExpectedFailure] | None, *, is_conditional: bool = False) -> None:
        self._kind, self._is_conditional = kind, is_conditional

    def mark_(self, condition: Value = True) -> TestMark:
        if isinstance(condition, str):
            condition = Unknown("a condition that is written as text")
        return TestMark() if self._kind is None else self._kind(condition)

    def __call__(self, /, *arguments: Value, **options: Value) -> Value:
        first = arguments[0] if arguments else options.get("condition", True)
        if callable(first) and not isinstance(first, Unknown):
            return self.mark_()(first)
        return self.mark_(first if self._is_conditional else True)


class Marks(Model):
    """`pytest.mark`. A mark of the project's own changes nothing."""

    skip = MarkFactory(Skip)
    skipif = MarkFactory(Skip, is_conditional=True)
    xfail = MarkFactory(ExpectedFailure, is_conditional=True)
    parametrize, usefixtures = Parametrize, UsesFixtures

    def __getattr__(self, name: str) -> MarkFactory:
        if name.startswith("_"):
            raise AttributeError(name)
        return MarkFactory(None)


class MonkeyPatch(Model):
    """The fixture `monkeypatch`. Its changes last until the test ends, as the run does."""

    def setattr(self, target: Value, name: Value, value: Value = NOTHING, raising: Value = True) -> None:
        if value is NOTHING:
            if not isinstance(target, str) or is_vague(target):
                raise Declined("what is patched is unknown")
            path, _dot, attribute = target.rpartition(".")
            target, name, value = locate(path), attribute, name
        set_attribute(target, name, value)

    def setitem(self, dic: Value, name: Value, value: Value) -> None:
        set_item(dic, name, value)

    def setenv(self, name: Value, value: Value) -> None:
        set_item(locate("os.environ"), name, to_text(value))

    def delenv(self, name: Value, raising: Value = True) -> None:
        delete_item(locate("os.environ"), name)


def _fixture(
    function: Value = None, *, name: Value = None, autouse: Value = False, **_options: Value
) -> Value:
    mark = Fixture(name, autouse)
    return mark if function is None or isinstance(function, str) else mark(function)


def _skip(*_reason: Value, **_options: Value) -> NoReturn:
    current().throw(SkipTest())


def _raises(expected_exception: Value = None, *call: Value, **keywords: Value) -> Value:
    return expect(expected_exception, call, keywords)


def pytest_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule(
        "pytest",
        {
            **dict.fromkeys(("fixture", "yield_fixture"), _fixture),
            **dict.fromkeys(("skip", "xfail"), _skip),
            **dict.fromkeys(("warns", "deprecated_call"), lambda *_, **__: NullContext(Unknown("warnings"))),
            "fail": nothing,
            "importorskip": lambda modname, *_, **__: import_module(modname),
            "mark": Marks(),
            "raises": _raises,
        },
    )
