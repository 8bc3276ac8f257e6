"""Hydra's entry points, its store of configs, and `instantiate`."""

from __future__ import annotations

import posixpath
from collections.abc import Callable
from typing import TYPE_CHECKING

from placelint.interpreter.modelling import (
    ANY_KEYWORDS,
    MORE,
    NOTHING,
    STARTING_FOLDER,
    Imported,
    Model,
    Unknown,
    Value,
    apply,
    call,
    collect,
    current,
    is_vague,
)
from placelint.libraries.namespaces import LibraryModule, unchanged
from placelint.libraries.settings.hydra_composing import compose
from placelint.libraries.settings.nodes import as_dict
from placelint.libraries.settings.omegaconf import DictConfig
from placelint.libraries.stdlib.contextlib import NullContext
from placelint.libraries.stdlib.functools import Partial, Wrapper
from placelint.libraries.stdlib.io import path_text

if TYPE_CHECKING:
    from placelint.libraries.packages import PythonLibrary

_CONTROL_KEYS = ("_target_", "_args_", "_partial_", "_recursive_", "_convert_")


class ConfigStore(Model):
    """Configs that are registered in code."""

    def __init__(self) -> None:
        self.configs_: dict[str, tuple[Value, Value]] = {}

    def instance(self) -> ConfigStore:
        return self

    def store(self, name: Value, node: Value, group: Value = None, package: Value = None, **_: Value) -> None:
        self.configs_[posixpath.join("" if group is None else path_text(group), path_text(name))] = (
            node,
            package,
        )


def _locate(path: Value) -> Value:
    if not isinstance(path, str):
        return path
    if is_vague(path):
        return Unknown("what a config names")
    found = current().importer.load_member(path) if "." in path else NOTHING
    return Unknown(Imported(path)) if found is NOTHING else found


def _instantiate(config: Value, *arguments: Value, **keywords: Value) -> Value:
    if not isinstance(config, dict | DictConfig):
        return (
            None
            if config is None
            else call(Unknown(Imported("hydra.utils.instantiate")), config, *arguments, **keywords)
        )
    merged = DictConfig(config).copy() if isinstance(config, dict) else config.copy()
    merged.merge_with(keywords)
    return _build(merged, arguments)


def _build(node: Value, arguments: tuple[Value, ...] = ()) -> Value:
    current().spend(1)
    if type(node) is list:
        return list(map(_build, node))
    if not isinstance(node, DictConfig):
        return node
    part: Callable[[Value], Value] = _build if node.get("_recursive_", True) else unchanged
    names = [key for key in node if key is not MORE and key not in _CONTROL_KEYS]
    fields = {key: part(node[key]) for key in names}
    if node.__contains__("_target_") is False:
        return DictConfig(fields)
    if node.get("_convert_", "none") != "none":
        fields = {key: as_dict(value) for key, value in fields.items()}
    if MORE in node.keys():  # noqa: SIM118 - `in` would ask whether the setting exists.
        fields[ANY_KEYWORDS] = None
    target, given = _locate(node["_target_"]), arguments or collect(part(node.get("_args_", [])))
    return Partial(target, *given, **fields) if node.get("_partial_") else apply(target, given, fields)


def _beside_caller(path: Value) -> str:
    folder = posixpath.dirname(current().frame.module.source.path)
    return posixpath.join(folder, "" if path is None else path_text(path))


def _take_option(words: list[Value], flags: tuple[str, ...], default: Value) -> Value:
    """Removes a flag and its value from the words, and returns the value."""
    for at, word in enumerate(words):
        flag, equals, attached = word.partition("=") if isinstance(word, str) else ("", "", "")
        if flag in flags and (equals or at + 1 < len(words)):
            del words[at]
            return attached if equals else words.pop(at)
    return default


def hydra_module(library: PythonLibrary) -> LibraryModule:
    store, search_folder = ConfigStore(), ""

    def main(config_path: Value = None, config_name: Value = None, **_options: Value) -> Value:
        script_folder = _beside_caller(None)

        def run(task: Value, cfg_passthrough: Value = None) -> Value:
            if cfg_passthrough is not None:
                return call(task, cfg_passthrough)
            words = library.argv[1:]
            path = _take_option(words, ("--config-path", "-cp"), config_path)
            name = _take_option(words, ("--config-name", "-cn"), config_name)
            folder = posixpath.join(script_folder, "" if path is None else path_text(path))
            if folder.endswith(".yaml"):  # Before 1.0, the path named the file.
                folder, name = posixpath.split(folder)
            call(task, compose(folder, name, words, store.configs_))
            return None

        return lambda task: Wrapper(lambda *given: run(task, *given), task)

    def start_in(folder: str) -> NullContext:
        nonlocal search_folder
        search_folder = folder
        return NullContext(None)

    members: dict[str, Value] = {
        "initialize": lambda config_path=None, *_, **__: start_in(_beside_caller(config_path)),
        "initialize_config_dir": lambda config_dir, *_, **__: start_in(path_text(config_dir)),
        "compose": lambda config_name=None, overrides=None, **_: compose(
            search_folder, config_name, collect(overrides or []), store.configs_
        ),
    }
    utils = {
        **dict.fromkeys(("instantiate", "call"), _instantiate),
        **dict.fromkeys(("get_class", "get_method", "get_object"), _locate),
        "get_original_cwd": lambda: STARTING_FOLDER,
        "to_absolute_path": lambda path: posixpath.join(STARTING_FOLDER, path_text(path)),
    }
    config_store = LibraryModule("hydra.core.config_store", {"ConfigStore": store})
    members |= {
        "main": main,
        "experimental": LibraryModule("hydra.experimental", members),
        "utils": LibraryModule("hydra.utils", utils),
        "core": LibraryModule("hydra.core", {"config_store": config_store}),
    }
    return LibraryModule("hydra", members)
