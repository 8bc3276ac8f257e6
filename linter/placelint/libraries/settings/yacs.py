"""`yacs`: a tree of defaults, into which files and lists of overrides are merged."""

from __future__ import annotations

from typing import TYPE_CHECKING

from placelint.interpreter.modelling import (
    Unknown,
    Value,
    collect,
    entries,
    forget_items,
    is_vague,
    literal,
)
from placelint.libraries.namespaces import LibraryModule, nothing
from placelint.libraries.settings.attribute_dicts import Munch, plain
from placelint.libraries.settings.parsing import text_at, text_of
from placelint.libraries.settings.yaml import load_yaml

if TYPE_CHECKING:
    from placelint.libraries.packages import PythonLibrary


def _decoded(value: Value, old: Value) -> Value:
    """Text that is a Python literal stands for it, and a sequence takes the type of the one it replaces."""
    if isinstance(value, str):
        parsed = literal(value)
        value = value if isinstance(parsed, Unknown) and not is_vague(value) else parsed
    return type(old)(value) if {type(value), type(old)} == {list, tuple} else plain(value, CfgNode)


class CfgNode(Munch):
    """`yacs.config.CfgNode`."""

    def __init__(self, init_dict: Value = None, key_list: Value = None, new_allowed: Value = False) -> None:
        for key, value in entries({} if init_dict is None else init_dict):
            self[key] = CfgNode(value) if isinstance(value, dict) else value

    freeze = defrost = set_new_allowed = register_deprecated_key = nothing

    def _forget(self) -> None:
        """Any value may have changed, but the tree keeps its shape."""
        branches = {key: value for key, value in dict.items(self) if isinstance(value, CfgNode)}
        forget_items(self)
        for key, branch in branches.items():
            branch._forget()
            self[key] = branch

    def clone(self) -> Value:
        return plain(self, CfgNode)

    def merge_from_other_cfg(self, cfg_other: Value) -> None:
        if not isinstance(cfg_other, dict) or is_vague(list(cfg_other)):
            self._forget()
            return
        for key, value in entries(cfg_other):
            old = dict.get(self, key)
            if isinstance(old, CfgNode):
                old.merge_from_other_cfg(value)
            else:
                self[key] = _decoded(value, old)

    def merge_from_file(self, cfg_filename: Value) -> None:
        settings = load_yaml(text_at(cfg_filename))
        self.merge_from_other_cfg({} if settings is None else settings)

    def merge_from_list(self, cfg_list: Value) -> None:
        words = collect(cfg_list)
        if len(words) % 2 or not all(isinstance(key, str) for key in words[::2]):
            self._forget()
            return
        for path, value in zip(words[::2], words[1::2], strict=True):
            for name in reversed(path.split(".")):
                value = {name: value}
            self.merge_from_other_cfg(value)

    @classmethod
    def load_cfg(cls, cfg_file_obj_or_str: Value) -> Value:
        return cls(load_yaml(text_of(cfg_file_obj_or_str)))


def yacs_module(_library: PythonLibrary) -> LibraryModule:
    config = LibraryModule("yacs.config", {"CfgNode": CfgNode, "load_cfg": CfgNode.load_cfg})
    return LibraryModule("yacs", {"config": config})
