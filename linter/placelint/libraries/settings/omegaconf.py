"""OmegaConf: merged trees of settings with `${...}` references.

The real package is not used, since its resolvers read the environment and run the program's code.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from placelint.interpreter.modelling import (
    MORE,
    NOTHING,
    Unknown,
    Value,
    call,
    collect,
    current,
    entries,
    is_user_class,
    join,
    to_text,
)
from placelint.libraries.namespaces import LibraryModule, nothing
from placelint.libraries.settings.nodes import SettingsNode, as_dict, forget, stored
from placelint.libraries.settings.parsing import text_at
from placelint.libraries.settings.yaml import load_yaml
from placelint.libraries.stdlib.contextlib import NullContext
from placelint.libraries.stdlib.io import path_text
from placelint.source import HOLE

if TYPE_CHECKING:
    from placelint.libraries.packages import PythonLibrary

MISSING = "???"
_REFERENCE = re.compile(r"\$\{([^${}]*)\}")
_MOST_REFERENCES = 200  # That one value may expand.


def _unresolved() -> Unknown:
    return Unknown("a setting that OmegaConf works out")


class DictConfig(SettingsNode):
    """A mapping that knows its parent, from which references are resolved. Its lists are plain lists."""

    __slots__ = ("_parent",)

    def __init__(self, content: Value = (), *_others: Value, **_options: Value) -> None:
        for key, value in _raw_entries(content):
            self[key] = value

    def _adopted(self, value: Value) -> Value:
        current().spend(1)
        if type(value) in (list, tuple):
            return list(map(self._adopted, value))
        if isinstance(value, dict | DictConfig) or _is_structured(value):
            value = DictConfig(value)
            object.__setattr__(value, "_parent", self)
        return value

    def _read(self, value: Value) -> Value:
        return _Resolution().resolve(self, value)

    def _ancestors(self) -> list[DictConfig]:
        try:
            return [self, *object.__getattribute__(self, "_parent")._ancestors()]
        except AttributeError:
            return [self]

    def __contains__(self, key: Value) -> Value:
        return False if _is_missing(stored(self).get(key)) else super().__contains__(key)

    def get(self, key: Value, default_value: Value = None) -> Value:
        return super().get(key, default_value)

    def __deepcopy__(self, _memo: Value = None) -> DictConfig:
        copy = DictConfig(self)
        for parent in self._ancestors()[1:2]:
            object.__setattr__(copy, "_parent", parent)
        return copy

    copy = __copy__ = __deepcopy__

    def update(self, other: Value = (), /, **named: Value) -> None:
        for key, value in [*entries(other), *named.items()]:
            self[key] = value

    def merge_with(self, *others: Value) -> None:
        for other in others:
            for key, value in _raw_entries(other):
                old = stored(self).get(key)
                is_mapping = isinstance(value, dict | DictConfig) or _is_structured(value)
                if is_mapping and isinstance(old, Unknown):  # What is merged into it is still known.
                    self[key] = DictConfig(old)
                    old = stored(self).get(key)
                if isinstance(old, DictConfig) and is_mapping:
                    old.merge_with(value)
                elif not (_is_missing(value) and key in stored(self)):
                    self[key] = _as_type_of(old, value)

    def merge_with_dotlist(self, dotlist: Value) -> None:
        for word in collect(dotlist):
            path, _, text = word.partition("=") if isinstance(word, str) else (HOLE, "", "")
            self.merge_with(nested(path, load_yaml(text, "omegaconf")))


def _as_type_of(old: Value, new: Value) -> Value:
    """A field of a structured config converts what it is given, and which fields those are is not kept."""
    is_converted = isinstance(old, bool) and isinstance(new, str) and new.lower() in ("true", "false")
    return _unresolved() if is_converted else new


def _is_missing(value: Value) -> bool:
    return isinstance(value, str) and value == MISSING


def _is_structured(value: Value) -> bool:
    cls = value if isinstance(value, type) else type(value)
    return is_user_class(cls) and hasattr(cls, "__dataclass_fields__")


def _raw_entries(source: Value) -> list[tuple[Value, Value]]:
    if _is_structured(source):
        source = call(source) if isinstance(source, type) else source
        return entries(source if isinstance(source, Unknown) else vars(source))
    return entries(stored(source) if isinstance(source, SettingsNode) else {} if source is None else source)


def nested(path: str, value: Value) -> Value:
    """`{"a": {"b": value}}` for `a.b`."""
    if HOLE in path or "[" in path:
        return _unresolved()
    for name in reversed(path.split(".") if path else []):
        value = _unresolved() if name.isdigit() else {name: value}  # A number picks an item of a list.
    return value


class _Resolution:
    """Works out one value."""

    def __init__(self) -> None:
        self._references_left = _MOST_REFERENCES

    def resolve(self, node: DictConfig, value: Value) -> Value:
        if type(value) is list and any(isinstance(item, str) and "${" in item for item in value):
            return [self.resolve(node, item) for item in value]
        if _is_missing(value):
            return _unresolved()
        if not isinstance(value, str) or "${" not in value:
            return value
        while match := _REFERENCE.search(value):
            self._references_left -= 1
            current().spend(2 + len(value) // 100)
            if self._references_left < 0 or "\\$" in value:
                return _unresolved()
            found = self._follow(node, match[1].strip())
            if match[0] == value:
                return found
            value = join([value[: match.start()], to_text(found), value[match.end() :]])
        return value

    def _follow(self, node: DictConfig, reference: str) -> Value:
        resolver, colon, argument = reference.partition(":")
        if not colon:
            found = self.select(node, reference)
            return _unresolved() if found is NOTHING else found
        name, comma, default = (part.strip(" '\"") for part in argument.partition(","))
        if resolver != "oc.env" or not comma:
            return _unresolved()
        environ = current().library.module("os", shadowed=False).get("environ")
        return environ.get(name, None if default == "null" else default)

    def select(self, node: DictConfig, path: str) -> Value:
        ancestors, dots = node._ancestors(), len(path) - len(path.lstrip("."))
        found: Value = ancestors[min(dots, len(ancestors)) - 1]
        for name in re.findall(r"[^.\[\]]+", path):
            if isinstance(found, DictConfig) and name in stored(found):
                node, found = found, stored(found)[name]
            elif type(found) is list and name.isdigit() and int(name) < len(found) and MORE not in found:
                found = found[int(name)]
            elif isinstance(found, DictConfig) and MORE not in stored(found) and HOLE not in name:
                return NOTHING
            else:
                return _unresolved()
            found = self.resolve(node, found)
        return found


def _create(obj: Value = None, *_others: Value, **_options: Value) -> Value:
    content = load_yaml(obj, "omegaconf") if isinstance(obj, str) else obj
    return DictConfig()._adopted(content) if type(content) in (list, tuple) else DictConfig(content)


def _merge(*configs: Value) -> DictConfig:
    merged = DictConfig()
    merged.merge_with(*configs)
    return merged


def _from_dotlist(dotlist: Value) -> DictConfig:
    config = DictConfig()
    config.merge_with_dotlist(dotlist)
    return config


def _as_written(value: Value) -> Value:
    current().spend(1)
    if isinstance(value, SettingsNode):
        return {key: _as_written(item) for key, item in stored(value).items()}
    return list(map(_as_written, value)) if type(value) is list else value


def _select(cfg: Value, key: Value, *, default: Value = None, **_options: Value) -> Value:
    if not isinstance(cfg, DictConfig) or not isinstance(key, str):
        return _unresolved()
    found = _Resolution().select(cfg, "." + key.removeprefix("."))
    return default if found is NOTHING else found


def _update(cfg: Value, key: Value, value: Value = None, *, merge: Value = True, **_options: Value) -> None:
    if isinstance(cfg, DictConfig) and isinstance(key, str):
        cfg.merge_with(*([] if merge is True else [nested(key, None)]), nested(key, value))
    elif isinstance(cfg, DictConfig):
        forget(cfg)


def _resolve(cfg: Value) -> None:
    if isinstance(cfg, DictConfig):
        cfg.merge_with(as_dict(cfg))


def _save(config: Value, f: Value, resolve: Value = False) -> None:
    if not isinstance(f, Unknown) or not f.origin.is_within("builtins.open"):
        current().files.note_write(path_text(f))


def omegaconf_module(library: PythonLibrary) -> LibraryModule:
    functions = {
        **dict.fromkeys(("create", "structured"), _create),
        **dict.fromkeys(("merge", "unsafe_merge"), _merge),
        **dict.fromkeys(
            ("set_struct", "set_readonly", "register_resolver", "register_new_resolver"), nothing
        ),
        "load": lambda file_: _create(load_yaml(text_at(file_), "omegaconf")),
        "from_dotlist": _from_dotlist,
        "from_cli": lambda args_list=None: _from_dotlist(
            library.argv[1:] if args_list is None else args_list
        ),
        "to_container": lambda cfg, resolve=False, **_: as_dict(cfg) if resolve else _as_written(cfg),
        "to_yaml": lambda *_, **__: HOLE,
        "resolve": _resolve,
        "save": _save,
        "select": _select,
        "update": _update,
    }
    members = {
        "OmegaConf": LibraryModule("omegaconf.OmegaConf", functions),
        "DictConfig": DictConfig,
        "MISSING": MISSING,
        **dict.fromkeys(("open_dict", "read_write"), NullContext),
        "II": lambda interpolation: join(["${", to_text(interpolation), "}"]),
        "SI": to_text,
    }
    inner = LibraryModule("omegaconf", members)
    return LibraryModule("omegaconf", {**members, "omegaconf": inner, "dictconfig": inner})
