"""`unittest.mock`'s patches, which replace a value for as long as they are in force."""

from __future__ import annotations

from collections.abc import Callable

from placelint.interpreter import modelling
from placelint.interpreter.modelling import (
    NOTHING,
    Entered,
    Model,
    Unknown,
    Value,
    apply,
    call,
    current,
    update,
)
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.environment import Environ
from placelint.libraries.stdlib.functools import Wrapper
from placelint.libraries.stdlib.pydoc import locate

Undo = Callable[[], None]
_OPTIONS = ("spec", "create", "spec_set", "autospec", "new_callable")


class Patch(Model):
    """A change that holds inside a `with` block, a decorated function, or between `start` and `stop`."""

    def __init__(self, install: Callable[[], tuple[Value, Undo]], *, is_passed: bool = False) -> None:
        """`is_passed` says that a decorated function gets the new value as a further argument."""
        self._install, self._is_passed = install, is_passed
        self._undo: list[Undo] = []

    def start(self) -> Value:
        value, undo = self._install()
        self._undo.append(undo)
        return value

    __enter__ = start

    def stop(self, *_details: Value) -> None:
        if self._undo:
            self._undo.pop()()

    __exit__ = stop

    def __call__(self, function: Value) -> Value:
        if isinstance(function, type):
            for name in [name for name in vars(function) if name.startswith("test")]:
                modelling.set_attribute(function, name, self(vars(function)[name]))
            return function

        def patched(*arguments: Value, **keywords: Value) -> Value:
            with Entered(self) as value:
                return apply(function, [*arguments, value] if self._is_passed else arguments, keywords)

        return Wrapper(patched, function)


def _patch_attribute(find_owner: Callable[[], Value], name: Value, new: Value) -> Patch:
    def install() -> tuple[Value, Undo]:
        owner, value = find_owner(), Unknown("a mock") if new is NOTHING else new
        old = modelling.find_attribute(owner, name) if isinstance(name, str) else NOTHING
        if isinstance(owner, type):
            old = vars(owner).get(name, old)  # A static or class method must go back unbound.
        modelling.set_attribute(owner, name, value)
        return value, lambda: modelling.set_attribute(
            owner, name, Unknown("a patch") if old is NOTHING else old
        )

    return Patch(install, is_passed=new is NOTHING)


def _patch_object(
    target: Value, attribute: Value, new: Value = NOTHING, *_: Value, **_options: Value
) -> Patch:
    return _patch_attribute(lambda: target, attribute, new)


def _patch(target: Value, new: Value = NOTHING, *_: Value, **_options: Value) -> Patch:
    path, _dot, name = target.rpartition(".") if isinstance(target, str) else (target, "", target)
    return _patch_attribute(lambda: locate(path), name, new)


def _patch_dict(in_dict: Value, values: Value = (), clear: Value = False, **keywords: Value) -> Patch:
    """Afterwards the whole mapping is as it was, whoever changed it meanwhile."""

    def install() -> tuple[Value, Undo]:
        mapping = locate(in_dict) if isinstance(in_dict, str) else in_dict
        undo = _snapshot(mapping)
        if clear is not False and clear:
            call(modelling.get_attribute(mapping, "clear"))
        changes = update({}, [values], keywords)
        current().spend(len(changes))
        for key, value in changes.items():
            modelling.set_item(mapping, key, value)
        return mapping, undo

    return Patch(install)


def _snapshot(mapping: Value) -> Undo:
    if isinstance(mapping, Environ):
        return mapping._environment.snapshot()
    if isinstance(mapping, Model | Unknown):
        return lambda: modelling.set_item(mapping, Unknown("a patched key"), Unknown("a patch"))
    before = update({}, [mapping], {})

    def restore() -> None:
        call(modelling.get_attribute(mapping, "clear"))
        call(modelling.get_attribute(mapping, "update"), before)

    return restore


def _patch_multiple(target: Value, **values: Value) -> Patch:
    def install() -> tuple[Value, Undo]:
        owner = locate(target) if isinstance(target, str) else target
        patches = [
            _patch_object(owner, name, value) for name, value in values.items() if name not in _OPTIONS
        ]
        for patch in patches:
            patch.start()

        def undo() -> None:
            for patch in patches:
                patch.stop()

        return {}, undo

    return Patch(install)


class Patcher(Model):
    """`mock.patch`."""

    __call__ = staticmethod(_patch)
    object = staticmethod(_patch_object)
    multiple = staticmethod(_patch_multiple)
    dict = staticmethod(_patch_dict)


def mock_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule("mock", {"patch": Patcher()})
