"""`easydict`: a dictionary of settings whose keys are attributes too."""

from __future__ import annotations

from placelint.interpreter import modelling
from placelint.interpreter.modelling import (
    Plain,
    Value,
    is_open,
)
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary


class EasyDict(dict[Value, Value], Plain):
    """A dictionary whose keys are also attributes, as are those of the dictionaries in it."""

    def __init__(self, d: Value = None, /, **entries: Value) -> None:
        self.update(() if d is None else d, **entries)

    def update(self, e: Value = (), /, **entries: Value) -> None:
        for key, value in modelling.update({}, [e], entries).items():
            self[key] = value

    def __setitem__(self, key: Value, value: Value) -> None:
        modelling.set_builtin_item(self, key, EasyDict(value) if type(value) is dict else value)

    __setattr__ = __setitem__

    def __getattr__(self, name: str) -> Value:
        if not dict.__contains__(self, name) and (name.startswith("__") or not is_open(self)):
            raise AttributeError(name)
        return modelling.get_builtin_item(self, name)


def easydict_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule("easydict", {"EasyDict": EasyDict})
