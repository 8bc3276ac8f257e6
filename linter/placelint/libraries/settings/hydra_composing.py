"""How Hydra builds one config from defaults lists, config groups and the command line's overrides."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping, Sequence

from placelint.interpreter.modelling import Unknown, Value, current, is_vague
from placelint.libraries.settings.nodes import stored
from placelint.libraries.settings.omegaconf import MISSING, DictConfig, nested
from placelint.libraries.settings.yaml import load_yaml

_PACKAGE_HEADER = re.compile(r"\A(?:\s*#.*\n)*?\s*#\s*@package\s+(\S+)")
_DEFAULT = re.compile(r"((?:optional |override )*)\s*([^@\s]+)(?:@(\S*))?")
_MOST_CONFIGS = 200


class _Unfollowed(Exception):
    """A part of the composition is unknown, so any value may be another."""


def _package(parent: str, name: str) -> str:
    if name.startswith("_global_"):
        return name.removeprefix("_global_").lstrip(".")
    return ".".join(part for part in (parent, name.replace("/", ".")) if part and part != "_here_")


class _Composition:
    def __init__(self, folder: str, store: Mapping[str, tuple[Value, Value]], words: Sequence[str]) -> None:
        self._folder, self._store = folder, store
        self._words = list(words)
        self._choices: dict[str, Value] = {}  # From `override` entries, by group.
        self._used_words: set[str] = set()
        self._configs_left = _MOST_CONFIGS

    def _load(self, name: str) -> tuple[Value, str | None] | None:
        """A config's content and the package that it declares."""
        name = name.removesuffix(".yaml")
        text = current().files.text(posixpath.join(self._folder, name + ".yaml"))
        if text is None:
            return self._store.get(name)
        header, content = _PACKAGE_HEADER.match(text), load_yaml(text, "omegaconf")
        return {} if content is None else content, header and header[1]

    def _layers(self, name: str, package: str, *, is_placed: bool = False) -> list[Value]:
        """What the config and its defaults add, last first: a later entry may override an earlier one."""
        self._configs_left -= 1
        found = self._load(name) if self._configs_left > 0 else None
        if found is None or isinstance(found[0], Unknown):
            raise _Unfollowed
        content, group = dict(stored(DictConfig(found[0]))), posixpath.dirname(name)
        if found[1] not in (None, "_group_") and not is_placed:
            package = _package("", str(found[1]).replace("_group_", group))
        defaults = content.pop("defaults", [])
        if type(defaults) is not list:
            raise _Unfollowed
        defaults = defaults if "_self_" in defaults else [*defaults, "_self_"]
        if self._configs_left == _MOST_CONFIGS - 1:
            defaults = [*defaults, *self._appended_groups()]
        layers = []
        for entry in reversed(defaults):
            if isinstance(entry, DictConfig) and len(stored(entry)) == 1:
                ((key, option),) = stored(entry).items()
                layers += self._group_layers(key, option, group, package)
            elif entry == "_self_":
                layers.append(nested(package, content))
            else:
                _, path, place = self._split(entry)
                inner = _package(package, posixpath.dirname(path).lstrip("/") if place is None else place)
                layers += self._layers(posixpath.join(group, path).lstrip("/"), inner, is_placed=bool(place))
        return layers

    def _split(self, entry: Value) -> tuple[str, str, str | None]:
        match = _DEFAULT.fullmatch(entry) if isinstance(entry, str) else None
        if match is None:
            raise _Unfollowed
        return match[1], match[2], match[3]

    def _group_layers(self, key: Value, option: Value, parent: str, package: str) -> list[Value]:
        keywords, path, place = self._split(key)
        group = posixpath.join(parent, path).lstrip("/")
        inner = _package(package, path.lstrip("/") if place is None else place)
        label = group if inner == group.replace("/", ".") else f"{group}@{inner or '_global_'}"
        if group.partition("/")[0] == "hydra":
            return []
        if "override" in keywords:
            self._choices.setdefault(label, option)
            return []
        option = self._choices.get(label, option)
        for word in self._words:
            name, _, text = word.partition("=")
            if name.lstrip("~") == label:
                option = None if name.startswith("~") else _value(text)
                self._used_words.add(word)
        layers = []
        for each in reversed(option if type(option) is list else [] if option is None else [option]):
            if not isinstance(each, str) or each == MISSING or "${" in each:
                raise _Unfollowed
            layers += self._layers(f"{group}/{each}", inner, is_placed=place is not None)
        return layers

    def _appended_groups(self) -> list[DictConfig]:
        entries = []
        for word in self._words:
            name, _, option = word.partition("=")
            if name.startswith("+") and self._load(f"{name[1:].partition('@')[0]}/{option}") is not None:
                entries.append(DictConfig({name[1:]: option}))
                self._used_words.add(word)
        return entries

    def config(self, name: str | None) -> DictConfig:
        config = DictConfig()
        config.merge_with(*reversed([] if name is None else self._layers(name, "")))
        for word in self._words:
            path, equals, text = word.partition("=")
            if word in self._used_words:
                continue
            if not equals or path.startswith("~") or "/" in path or "@" in path:
                raise _Unfollowed
            config.merge_with(nested(path.lstrip("+"), _value(text)))
        del config["hydra"]
        return config


def _value(text: str) -> Value:
    """Hydra's own grammar agrees with YAML 1.2 on single values, lists and quoted text."""
    if not text or re.fullmatch(r"[/$][^,\s]*", text):
        return text
    if text[0] in "[\"'" or re.fullmatch(r"[\w.+/-][\w.:+/-]*(?<!:)", text):
        return load_yaml(re.sub(r"(?<=[\[,])\s*(/[^,\]]*)", r'"\1"', text), "1.2")
    return Unknown("an override")


def compose(folder: str, name: Value, words: list[Value], store: Mapping[str, tuple[Value, Value]]) -> Value:
    """`store` holds each registered config with its package, by group and name."""
    if not is_vague([name, words]) and all(isinstance(word, str) for word in words):
        try:
            return _Composition(folder, store, [w for w in words if not w.startswith("hydra")]).config(name)
        except _Unfollowed:
            pass
    return Unknown("the config that Hydra composes")
