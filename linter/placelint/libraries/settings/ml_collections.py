"""`ml_collections`: `ConfigDict`, and the flags that load one from a file and override its fields."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from placelint.interpreter.modelling import (
    MORE,
    Model,
    Setting,
    Unknown,
    Value,
    binary,
    call,
    current,
    entries,
    get_attribute,
    get_item,
    is_vague,
    literal,
    set_attribute,
)
from placelint.libraries.absl.flag_values import Flag, with_flag_files
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.settings.nodes import SettingsNode, as_dict, forget, stored
from placelint.libraries.stdlib.contextlib import NullContext
from placelint.libraries.stdlib.source_files import load_source
from placelint.source import HOLE

if TYPE_CHECKING:
    from placelint.libraries.packages import PythonLibrary


class _Formula(NamedTuple):
    symbol: str
    left: Value
    right: Value


_Operator = Callable[[Value, Value], "FieldReference"]


def _operators(symbol: str) -> tuple[_Operator, _Operator]:
    """The method of a reference for an operator, and its reflected form."""
    return (
        lambda self, other: FieldReference(_Formula(symbol, self, other)),
        lambda self, other: FieldReference(_Formula(symbol, other, self)),
    )


class FieldReference(Model):
    """A value that several fields share. What is computed from one follows its later changes."""

    def __init__(self, default: Value, field_type: Value = None, **_options: Value) -> None:
        self._value = default

    def get(self) -> Value:
        current().spend(1)
        if isinstance(self._value, _Formula):
            symbol, left, right = self._value
            return binary(symbol, _resolved(left), _resolved(right))
        return _resolved(self._value)

    def set(self, value: Value, type_safe: Value = True) -> None:
        set_attribute(self, "_value", value)

    __add__, __radd__ = _operators("+")
    __sub__, __rsub__ = _operators("-")
    __mul__, __rmul__ = _operators("*")
    __pow__, __rpow__ = _operators("**")
    __mod__, __rmod__ = _operators("%")
    __truediv__, __rtruediv__ = _operators("/")
    __floordiv__, __rfloordiv__ = _operators("//")


def _resolved(value: Value) -> Value:
    return value.get() if isinstance(value, FieldReference) else value


class ConfigDict(SettingsNode):
    """`ConfigDict`, and its frozen kind. It lists its keys in sorted order."""

    def __init__(self, initial_dictionary: Value = None, *_others: Value, **_options: Value) -> None:
        source = (
            stored(initial_dictionary) if isinstance(initial_dictionary, SettingsNode) else initial_dictionary
        )
        for key, value in entries({} if source is None else source):
            self[key] = value

    def _read(self, value: Value) -> Value:
        return _resolved(value)

    def _adopted(self, value: Value) -> Value:
        return ConfigDict(value) if type(value) is dict else value

    def __getitem__(self, key: Value) -> Value:
        if isinstance(key, str) and "." in key:
            first, _, rest = key.partition(".")
            return get_item(self[first], rest)
        return super().__getitem__(key)

    def __setitem__(self, key: Value, value: Value) -> None:
        old = stored(self).get(key) if isinstance(key, str) else None
        if isinstance(old, FieldReference):
            old.set(value)
        else:
            super().__setitem__(key, value)

    def keys(self) -> list[Value]:
        return sorted(super().keys(), key=lambda key: (key is MORE, key if isinstance(key, str) else ""))

    def get_ref(self, key: Value) -> Value:
        if not isinstance(stored(self).get(key), FieldReference):
            self[key] = FieldReference(self[key])
        return stored(self).get(key, Unknown("a field"))

    def get_oneway_ref(self, key: Value) -> FieldReference:
        return FieldReference(self.get_ref(key))

    def update(self, /, *others: Value, **named: Value) -> None:
        for key, value in [*(pair for other in others for pair in entries(other)), *named.items()]:
            old = stored(self).get(key) if isinstance(key, str) else None
            if isinstance(old, ConfigDict) and isinstance(value, dict | ConfigDict):
                old.update(value)
            else:
                self[key] = value

    def update_from_flattened_dict(self, flattened_dict: Value, strip_prefix: Value = "") -> None:
        for path, value in entries(flattened_dict):
            _override(self, path.removeprefix(strip_prefix), partial(lambda new, _old: new, value))

    def to_dict(self, *_others: Value, **_options: Value) -> Value:
        return as_dict(self)

    def lock(self) -> ConfigDict:
        return self

    unlock = as_configdict = lock

    def unlocked(self) -> NullContext:
        return NullContext(self)

    ignore_type = unlocked

    def copy_and_resolve_references(self) -> ConfigDict:
        return ConfigDict(as_dict(self))

    def __deepcopy__(self, _memo: Value = None) -> ConfigDict:
        """The copy's references are tied to each other and not to the original's, which is not followed."""
        copy = super().__deepcopy__()
        for key, value in stored(copy).items():
            if isinstance(value, FieldReference):
                stored(copy)[key] = Unknown(f"the setting {key}")
        return copy

    def to_json(self, *_others: Value, **_options: Value) -> str:
        return HOLE

    to_yaml = to_json_best_effort = to_json


def _override(config: Value, path: Value, new_value: Callable[[Value], Value]) -> None:
    *parents, last = path.split(".") if isinstance(path, str) and not is_vague(path) else [""]
    for name in parents:
        config = config.get(name) if isinstance(config, ConfigDict) else config
    if isinstance(config, ConfigDict) and last.isidentifier():
        config[last] = new_value(config.get(last))
    elif isinstance(config, ConfigDict):
        forget(config)


def _from_word(word: str, old: Value) -> Value:
    """A word on the command line is read as the type of the field that it replaces."""
    if isinstance(old, bool):
        return word.lower() in ("true", "t", "1")
    if isinstance(old, str):
        return word
    value = literal(word)
    if old is None and isinstance(value, Unknown):
        return word
    return float(value) if type(old) is float and type(value) is int else value


def _config_flags(library: PythonLibrary) -> LibraryModule:
    def overridden(name: str, config: Value) -> Value:
        words = with_flag_files(library.argv[1:])
        if not isinstance(config, ConfigDict) or is_vague(words) or "--flagfile=" in words:
            return Unknown(Setting("flag", name))
        for word, following in zip(words, [*words[1:], ""], strict=False):
            path, equals, attached = word.lstrip("-").partition("=")
            if word.startswith("-") and path.startswith(f"{name}."):
                _override(config, path[len(name) + 1 :], partial(from_flag, equals, attached, following))
            elif word.startswith("-") and path.startswith(f"no{name}."):
                _override(config, path[len(name) + 3 :], lambda _old: False)
        return config

    def from_flag(equals: str, attached: str, following: str, old: Value) -> Value:
        return _from_word(attached if equals else "true" if isinstance(old, bool) else following, old)

    def from_file(name: str, word: Value) -> Value:
        if not isinstance(word, str):
            return word
        path, colon, argument = word.partition(":")
        make = get_attribute(load_source("config", path), "get_config")
        return overridden(name, call(make, *([argument] if colon else [])))

    def define_file(name: Value, default: Value = None, *others: Value, **options: Value) -> Value:
        flag = library.flags_module.get("DEFINE_string")(name, None, *others, **options)
        if isinstance(flag, Flag):
            flag._parse = partial(from_file, name)
            flag._set_default(default)
        return flag

    def define_dict(name: Value, config: Value, *others: Value, **options: Value) -> Value:
        return library.flags_module.get("DEFINE_string")(name, overridden(name, config), *others, **options)

    members = {"DEFINE_config_file": define_file, "DEFINE_config_dict": define_dict}
    name = "ml_collections.config_flags"
    return LibraryModule(name, {**members, "config_flags": LibraryModule(name, members)})


def ml_collections_module(library: PythonLibrary) -> LibraryModule:
    members = {
        **dict.fromkeys(("ConfigDict", "FrozenConfigDict"), ConfigDict),
        **dict.fromkeys(("placeholder", "required_placeholder"), lambda *_, **__: FieldReference(None)),
        "FieldReference": FieldReference,
        "create": lambda **fields: ConfigDict(fields),
    }
    name = "ml_collections.config_dict"
    config_dict = LibraryModule(name, {**members, "config_dict": LibraryModule(name, members)})
    return LibraryModule(
        "ml_collections", {**members, "config_dict": config_dict, "config_flags": _config_flags(library)}
    )
