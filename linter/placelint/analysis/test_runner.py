"""Stands in for unittest and pytest: runs one test after its fixtures, as its marks say."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from itertools import accumulate

from placelint.interpreter.evaluate.definitions import Decorated
from placelint.interpreter.evaluate.modules import SourceModule
from placelint.interpreter.modelling import (
    ANY_KEYWORDS,
    NOTHING,
    Entered,
    Generator,
    Parameter,
    Unknown,
    UnknownBase,
    UserFunction,
    Value,
    apply,
    current,
    find_attribute,
    is_user_class,
    truth,
    was_thrown,
)
from placelint.libraries.pytest import Fixture, MarkFactory, MonkeyPatch, Parametrize, UsesFixtures
from placelint.libraries.stdlib.unittest import SKIPPED, Raises, SkipTest
from placelint.libraries.stdlib.unittest_marks import ExpectedFailure, Skip, TestMark, layers_of, marks_of
from placelint.source import Site
from placelint.syntax.tree import Block, Class, Def, If
from placelint.syntax.unit import Unparsable
from placelint.syntax.walk import last_name
from placelint.tensorflow.runtime.state import runtime
from placelint.tensorflow.runtime.visible_devices import DeviceConfiguration

_MODULE_SET_UP = ("setUpModule", "setup_module")
_CLASS_SET_UP = ("setUpClass", "setup_class")
_METHOD_SET_UP = ("setUp", "setup_method")


def forget_the_machine() -> None:
    """Unseen code may have split a card or joined a cluster, or would skip the test for lack of hardware."""
    configuration = runtime().state(DeviceConfiguration)
    configuration.is_lost = configuration.is_remote = True


def _function_in(value: Value) -> UserFunction | None:
    value = getattr(value, "__func__", value) if not isinstance(value, Unknown) else value
    functions = [layer for layer in layers_of(value) if isinstance(layer, UserFunction)]
    return functions[-1] if functions else None


def class_that_runs(module: SourceModule, cls: Value, test: str) -> Value:
    """A mixin's tests run as part of a class that inherits them, with that class's fixtures."""
    if not isinstance(cls, type) or hasattr(cls, "skipTest"):
        return cls
    for node in _statements(module):
        if isinstance(node, Class) and cls.__name__ in map(last_name, node.bases):
            heir = module.get(node.name)
            if isinstance(heir, type) and cls in heir.__mro__ and test not in vars(heir):
                return heir
    return cls


class TestRun:
    """One test. `cls` and `instance` are None if it is a plain function."""

    __test__ = False

    def __init__(
        self, module: SourceModule, function: UserFunction, member: Value, cls: Value, instance: Value
    ) -> None:
        self._module, self._function, self._member = module, function, member
        self._cls, self._instance = cls, instance
        self._marks = [*marks_of(function), *marks_of(member), *marks_of(cls)]
        for owner in (module, cls) if isinstance(cls, type) else (module,):
            listed = find_attribute(owner, "pytestmark")
            for mark in listed if isinstance(listed, list | tuple) else [listed]:
                mark = mark.mark_() if isinstance(mark, MarkFactory) else mark
                self._marks += [mark] if isinstance(mark, TestMark) else []
        self._fixtures = dict(self._visible_fixtures())
        self._values: dict[str, Value] = {"monkeypatch": MonkeyPatch()}
        self._paused: list[Generator] = []  # Dropping a fixture that has yielded would tear it down.

    def run(self, *, use_defaults: bool) -> Value:
        """Returns what the test does. Raises the program's SkipTest if the test is skipped."""
        if SKIPPED in self._module.variables:
            current().throw(SkipTest())
        for skips in [truth(mark.condition) for mark in self._marks if isinstance(mark, Skip)]:
            if skips is True:
                current().throw(SkipTest())
            if skips is not False:
                forget_the_machine()
        keywords = {**(self._function.defaults if use_defaults else {}), **self._set_up()}
        may_fail = any(
            isinstance(mark, ExpectedFailure) and truth(mark.condition) is not False for mark in self._marks
        )
        receiver = [] if self._instance is None else [self._instance]
        # What an unknown decorator does is allowed for by leaving the hardware undeclared.
        is_hidden = any(isinstance(layer, Decorated) for layer in layers_of(self._member))
        callee = self._function if is_hidden or isinstance(self._member, Unknown) else self._member
        with Entered(Raises(Exception)) if may_fail else nullcontext():
            return apply(callee, receiver, {**keywords, ANY_KEYWORDS: None})
        return None

    def _set_up(self) -> dict[str, Value]:
        """Runs all that comes before the test, and returns its fixtures by name."""
        self._prepare(self._run_main_block)
        self._call_hooks(self._module, _MODULE_SET_UP, self._module)
        if self._cls is not None:
            self._call_hooks(self._cls, _CLASS_SET_UP, self._cls)
        automatic = [name for name, (mark, _) in self._fixtures.items() if truth(mark.autouse) is not False]
        used = [name for mark in self._marks if isinstance(mark, UsesFixtures) for name in mark.names]
        for name in (*automatic, *used):
            self._fixture(name)
        if self._cls is None:
            self._call_hooks(self._module, ("setup_function",), self._function)
        elif isinstance(self._instance, Unknown | UnknownBase):
            forget_the_machine()  # Its `setUp`, or that of a base class, is out of sight.
        self._call_hooks(self._instance, _METHOD_SET_UP, self._function)
        given = {name for mark in self._marks if isinstance(mark, Parametrize) for name in mark.names}
        return {
            name: value for name, value in self._fixtures_for(self._function).items() if name not in given
        }

    def _prepare(self, step: Callable[[], Value]) -> Value:
        """A step that cannot be followed to its end, or that calls unseen code, may have set anything up."""
        machine = current()
        unseen_before = machine.unknown_calls.total()
        try:
            result = step()
        except Exception as error:
            if not was_thrown(error) or isinstance(error, SkipTest):
                raise
            forget_the_machine()
            return Unknown("a fixture that failed")
        if machine.unknown_calls.total() != unseen_before:
            forget_the_machine()
        return result

    def _run_main_block(self) -> None:
        """Test files set TensorFlow up under `if __name__ == "__main__"`, just before they call `main`."""
        source = self._module.source
        for statement in _statements(self._module):
            if isinstance(statement, If):
                test, block = statement.arms[0]
                is_guard = "__main__" in Site(source, test.start, test.end).text
                if (
                    is_guard
                    and len(block) > 1
                    and ".main(" in Site(source, block[-1].start, block[-1].end).text
                ):
                    self._module.run_deferred(lambda frame: current().execute(block[:-1], frame))  # noqa: B023

    def _call_hooks(self, owner: Value, names: tuple[str, ...], subject: Value) -> None:
        """pytest passes `subject` to a hook that has a parameter for it."""
        for name in () if owner is None else names:
            hook = find_attribute(owner, name)
            if hook is NOTHING or isinstance(hook, Unknown) or not callable(hook):
                continue
            function = _function_in(hook)
            takes_it = function is not None and len(function.parameters) > hasattr(hook, "__self__")
            self._prepare(lambda: apply(hook, [subject] if takes_it else [], {}))  # noqa: B023

    def _visible_fixtures(self) -> Iterator[tuple[str, tuple[Fixture, Value]]]:
        """Those of each `conftest.py` above the test, of its module and of its class. The last one wins."""
        packages = accumulate(self._module.name.split(".")[:-1], lambda above, name: f"{above}.{name}")
        found = (
            current().importer.project_module(f"{at}conftest") for at in ("", *(f"{p}." for p in packages))
        )
        members: list[tuple[Value, str]] = []
        for module in (*found, self._module):
            if isinstance(module, SourceModule) and "fixture" in module.source.text:
                module.ensure_run()
                decorated = [
                    node for node in _statements(module) if isinstance(node, Def) and node.decorators
                ]
                members += [(module, node.name) for node in decorated]
        if isinstance(self._cls, type) and isinstance(self._instance, self._cls):
            for base in filter(is_user_class, reversed(self._cls.__mro__)):
                members += [
                    (self._instance, name)
                    for name, each in vars(base).items()
                    if isinstance(each, UserFunction)
                ]
        for owner, name in members:
            member = find_attribute(owner, name)
            for mark in marks_of(_function_in(member)):
                if isinstance(mark, Fixture):
                    yield mark.name if isinstance(mark.name, str) else name, (mark, member)

    def _fixtures_for(self, function: UserFunction) -> dict[str, Value]:
        names = [name for name, _, default in function.parameters if default is None]
        return {name: self._fixture(name) for name in names if name in self._fixtures or name in self._values}

    def _fixture(self, name: str) -> Value:
        if name not in self._values:
            self._values[name] = Unknown(Parameter(name))  # A fixture may ask for the one that it overrides.
            if name in self._fixtures:
                self._values[name] = self._prepare(lambda: self._start(self._fixtures[name][1]))
            else:
                forget_the_machine()
        return self._values[name]

    def _start(self, fixture: Value) -> Value:
        function = _function_in(fixture)
        needed = {} if function is None else self._fixtures_for(function)
        result = apply(fixture, (), {**needed, ANY_KEYWORDS: None})
        if not isinstance(result, Generator):
            return result
        self._paused.append(result)
        return next(result, None)


def _statements(module: SourceModule) -> Block:
    try:
        return module.unit.body
    except Unparsable:
        return ()  # Running the module has reported it.
