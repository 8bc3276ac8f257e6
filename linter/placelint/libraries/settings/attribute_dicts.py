"""Dictionaries whose keys are attributes too: easydict, munch, attrdict, addict and python-box."""

from __future__ import annotations

from typing import TYPE_CHECKING, Self

from placelint.interpreter import modelling
from placelint.interpreter.modelling import Declined, Plain, Value, call, current, entries, is_open, is_vague
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.settings.parsing import text_at
from placelint.libraries.settings.yaml import load_yaml
from placelint.libraries.stdlib.json import load_json

if TYPE_CHECKING:
    from placelint.libraries.packages import PythonLibrary


def plain(value: Value, kind: Value = dict) -> Value:
    """A copy in which every dictionary, however deep, is of that kind."""
    current().spend(1)
    if isinstance(value, dict):
        return call(kind, {key: plain(item, kind) for key, item in entries(value)})
    return type(value)(plain(item, kind) for item in value) if type(value) in (list, tuple) else value


class Munch(dict[Value, Value], Plain):
    """The dictionaries inside it stay as they are."""

    def __init__(self, /, *sources: Value, **named: Value) -> None:
        Munch.update(self, *sources, **named)

    def _wrapped(self, value: Value) -> Value:
        return value

    def update(self, /, *sources: Value, **named: Value) -> None:
        given = [source for source in sources if source is not None]
        for key, value in modelling.update({}, given, named).items():
            self[key] = value

    def __setitem__(self, key: Value, value: Value) -> None:
        modelling.set_builtin_item(self, key, self._wrapped(value))

    def __setattr__(self, name: str, value: Value) -> None:
        self[name] = value

    def __getattr__(self, name: str) -> Value:
        if not dict.__contains__(self, name) and (name.startswith("__") or not is_open(self)):
            raise AttributeError(name)
        return modelling.get_builtin_item(self, name)

    def __delattr__(self, name: str) -> None:
        modelling.delete_item(self, name)

    def copy(self) -> Self:
        return type(self)(self)

    def toDict(self) -> Value:
        return plain(self)

    to_dict = toDict

    @classmethod
    def fromDict(cls, d: Value) -> Value:
        return plain(d, cls)

    @classmethod
    def fromYAML(cls, stream: Value) -> Value:
        return plain(load_yaml(stream if isinstance(stream, str) else text_at(stream)), cls)


class EasyDict(Munch):
    """The dictionaries inside it become its kind, even those in lists."""

    def _wrapped(self, value: Value) -> Value:
        if type(value) in (list, tuple) and any(type(item) is dict for item in value):
            return type(value)(map(self._wrapped, value))
        return self._child()(value) if type(value) is dict else value

    def _child(self) -> Value:
        return EasyDict


class AttrDict(Munch):
    """`attrdict.AttrDict`, which wraps a copy of an inner dictionary each time it is read as an attribute."""

    def __getattr__(self, name: str) -> Value:
        return _as_read(super().__getattr__(name))


def _as_read(value: Value) -> Value:
    current().spend(1)
    if isinstance(value, dict):
        return AttrDict(value)
    return tuple(map(_as_read, value)) if type(value) in (list, tuple) else value


class Box(EasyDict):
    """`box.Box`, with none of the options that change how it finds a key."""

    def __init__(self, /, *sources: Value, **named: Value) -> None:
        named.pop("frozen_box", None)
        if any("box" in name for name in named):
            raise Declined("the box has options")
        super().__init__(*sources, **named)

    def _child(self) -> Value:
        return Box

    def merge_update(self, source: Value = (), /, **named: Value) -> None:
        for key, value in [*entries(source), *named.items()]:
            old = dict.get(self, key)
            if isinstance(old, Box) and isinstance(value, dict):
                old.merge_update(value)
            else:
                self[key] = value

    @classmethod
    def from_yaml(cls, yaml_string: Value = None, filename: Value = None, **options: Value) -> Value:
        text = yaml_string if filename is None else text_at(filename)
        return call(cls, load_yaml(text if isinstance(text, str) else None, "1.2"), **options)

    @classmethod
    def from_json(cls, json_string: Value = None, filename: Value = None, **options: Value) -> Value:
        return call(cls, load_json(json_string if filename is None else text_at(filename)), **options)


class Dict(Munch):
    """`addict.Dict`. A missing key gives an empty one, which joins its parent once something is put in it."""

    __slots__ = ("_place",)

    def __init__(self, /, *sources: Value, **named: Value) -> None:
        given = [source for source in sources if source is not None]
        for key, value in modelling.update({}, given, named).items():
            self[key] = plain(value, Dict)

    def __setitem__(self, key: Value, value: Value) -> None:
        super().__setitem__(key, value)
        if hasattr(self, "_place"):
            parent, name = self._place
            object.__delattr__(self, "_place")
            parent[name] = self

    def __missing__(self, key: Value) -> Value:
        child = Dict()
        object.__setattr__(child, "_place", (self, key))
        return child

    def __getattr__(self, name: str) -> Value:
        if name.startswith("__") or name == "_place":
            raise AttributeError(name)
        return modelling.get_builtin_item(self, name)

    def update(self, /, *sources: Value, **named: Value) -> None:
        for key, value in modelling.update({}, sources, named).items():
            old = None if is_vague(key) else dict.get(self, key)
            if isinstance(old, dict) and isinstance(value, dict):
                call(modelling.get_attribute(old, "update"), value)
            else:
                self[key] = value

    def freeze(self, shouldFreeze: Value = True) -> None:
        pass


def easydict_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule("easydict", {"EasyDict": EasyDict})


def munch_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule(
        "munch", {"Munch": Munch, "munchify": lambda x: plain(x, Munch), "unmunchify": plain}
    )


def bunch_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule(
        "bunch", {"Bunch": Munch, "bunchify": lambda x: plain(x, Munch), "unbunchify": plain}
    )


def attrdict_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule("attrdict", {"AttrDict": AttrDict})


def addict_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule("addict", {"Dict": Dict})


def box_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule("box", {"Box": Box})
