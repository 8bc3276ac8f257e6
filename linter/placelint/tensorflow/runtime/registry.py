"""Which model stands for which of TensorFlow's functions and classes.

A model names public paths. The catalog turns those into ids, so every alias shares the model.
"""

from __future__ import annotations

import importlib
import inspect
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple, TypeAlias, TypeVar, cast

from placelint.interpreter.modelling import Model
from placelint.tensorflow.catalog import Catalog, Member

# A function or a class; or, for one of TensorFlow's ready-made objects, an instance.
Registered: TypeAlias = Callable[..., object] | Model
_Model = TypeVar("_Model")

INDEX = Path(__file__).with_name("model_index.txt")  # Written by `tools/model_index.py`.
_TOP_LEVEL = ("keras.", "tf_keras.", "tf_slim.", "tensorflow.")


class Registration(NamedTuple):
    """One path that a model stands for."""

    path: str
    model: Registered
    covers_subclasses: bool
    module: str  # The one to import for it.
    real_name: str | None = None

    def members(self, catalog: Catalog) -> list[Member | None]:
        """What each spelling of the path leads to in one version, if the model is for that."""
        return [
            member if member and self.real_name in (None, name_in(member.target)) else None
            for member in map(catalog.resolve, spellings(self.path))
        ]


registrations: list[Registration] = []
_without_defaults: set[object] = set()


@dataclass
class _Table:
    """One catalog's models, by id and by whether they are for subclasses."""

    models: dict[tuple[str, bool], Registered] = field(default_factory=dict)
    registrations_read: int = 0


_tables: defaultdict[Catalog, _Table] = defaultdict(_Table)


def models(*paths: str, subclasses: bool = False, real_name: str | None = None) -> Callable[[_Model], _Model]:
    """Registers a function or class for paths below `tensorflow`, `keras`, `tf_keras` or `tf_slim`.

    A path with no `compat` in it also covers its `compat.v1` and `compat.v2` forms. A function is passed,
    by name, those of the real function's arguments that it declares. With `subclasses`, the class instead
    becomes the base of each subclass of the path that has no model of its own. Where versions give one
    path to different things, `real_name` says which is meant, by the name in its definition.
    """

    def register(model: _Model) -> _Model:
        module = _module_being_imported()
        registrations.extend(
            Registration(path, cast("Registered", model), subclasses, module, real_name) for path in paths
        )
        return model

    return register


def as_written(model: _Model) -> _Model:
    """Marks a model that is not to be given the real function's defaults."""
    _without_defaults.add(model)
    return model


def takes_arguments_as_written(model: object) -> bool:
    return model in _without_defaults


def model_for(catalog: Catalog, target: str, *, as_base: bool = False) -> Registered | None:
    for module in _modules_by_target().get(target, ()):
        importlib.import_module(f"placelint.{module}")
    resolved = _tables[catalog]
    table = resolved.models
    for each in registrations[resolved.registrations_read :]:
        path, model, subclasses = each.path, each.model, each.covers_subclasses
        for position, member in enumerate(each.members(catalog)):
            # A path that is spelt out wins over one that is implied.
            if member and ((member.target, subclasses) not in table or ("compat." in path and not position)):
                table[member.target, subclasses] = model
    resolved.registrations_read = len(registrations)
    return table.get((target, as_base))


def name_in(target: str) -> str:
    """The name in a catalog's id, without the number that tells two alike ids apart."""
    return target.rpartition(".")[2].partition("#")[0]


def spellings(path: str) -> list[str]:
    if path.startswith(_TOP_LEVEL):
        return [path]
    if path.startswith(("compat.v", "python.", "contrib.")):
        return [f"tensorflow.{path}"]
    return [f"tensorflow.{prefix}{path}" for prefix in ("", "compat.v1.", "compat.v2.")]


@cache
def _modules_by_target() -> dict[str, list[str]]:
    modules: dict[str, list[str]] = {}
    for row in INDEX.read_text(encoding="utf-8").splitlines():
        target, _, module = row.rpartition(" ")
        modules.setdefault(target, []).append(module)
    return modules


def _module_being_imported() -> str:
    """A model may be made by another file's helper, so its own `__module__` does not say."""
    frame = inspect.currentframe()
    while frame is not None and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    assert frame is not None
    return str(frame.f_globals["__name__"])
