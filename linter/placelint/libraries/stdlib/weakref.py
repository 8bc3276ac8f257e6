"""`weakref`. Nothing is ever collected, so weak references and containers act as strong ones."""

from __future__ import annotations

from placelint.interpreter.modelling import Plain, Value
from placelint.libraries.namespaces import LibraryModule, unchanged
from placelint.libraries.packages import PythonLibrary


class Reference(Plain):
    """A weak reference, whose target is taken to be alive."""

    def __init__(self, target: Value, _callback: Value = None) -> None:
        self._target = target

    def __call__(self) -> Value:
        return self._target


def weakref_module(_library: PythonLibrary) -> LibraryModule:
    containers = {"WeakKeyDictionary": dict, "WeakValueDictionary": dict, "WeakSet": set}
    return LibraryModule(
        "weakref", {**containers, "ref": Reference, "WeakMethod": Reference, "proxy": unchanged}
    )
