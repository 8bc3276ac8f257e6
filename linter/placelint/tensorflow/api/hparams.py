"""`tf.contrib.training.HParams`: named settings, each of which keeps the type of its default."""

from __future__ import annotations

import re

from placelint.interpreter.modelling import Unknown, Value, call, entries, is_vague
from placelint.libraries.settings.nodes import SettingsNode, forget, stored
from placelint.libraries.stdlib.json import load_json
from placelint.source import HOLE
from placelint.tensorflow.runtime.registry import models

_ASSIGNMENT = re.compile(r"\s*([a-zA-Z][\w.]*)(\[\s*\d+\s*\])?\s*=\s*(?:\[([^\]]*)\]|([^,\[]*))(?:$|,\s*)")


def _as_type_of(old: Value, word: str) -> Value:
    if isinstance(old, bool):
        return word in ("true", "True") or (word not in ("false", "False") and call(bool, call(int, word)))
    return call(type(old), word) if type(old) in (int, float, str) else Unknown("a hyperparameter")


@models("contrib.training.HParams")
class HParams(SettingsNode):
    """Its settings are attributes."""

    def __init__(self, hparam_def: Value = None, model_structure: Value = None, **named: Value) -> None:
        if hparam_def is not None or HOLE in named:
            forget(self)
        self.override_from_dict({name: value for name, value in named.items() if name != HOLE})

    def __len__(self) -> int:
        return 1  # The real class has no length, and so is always true.

    def set_hparam(self, name: Value, value: Value) -> None:
        self[name] = value

    add_hparam = set_hparam

    def del_hparam(self, name: Value) -> None:
        del self[name]

    def override_from_dict(self, values_dict: Value) -> HParams:
        for name, value in entries(values_dict):
            self[name] = value
        return self

    set_from_map = override_from_dict

    def parse(self, values: Value) -> HParams:
        position = 0
        while not isinstance(values, str) or position < len(values):
            match = _ASSIGNMENT.match(values, position) if isinstance(values, str) else None
            if match is None or is_vague(values):
                forget(self)
                break
            name, index, items, word = match.groups()
            old, position = stored(self).get(name), match.end()
            if items is not None and not index and isinstance(old, list) and old:
                self[name] = [_as_type_of(old[0], each) for each in re.split("[ ,]", items) if each]
            else:
                self[name] = Unknown(name) if index or word is None else _as_type_of(old, word)
        return self

    def parse_json(self, values_json: Value) -> HParams:
        return self.override_from_dict(load_json(values_json))

    def values(self) -> Value:
        return dict(stored(self))

    def to_json(self, *_others: Value, **_options: Value) -> str:
        return HOLE
