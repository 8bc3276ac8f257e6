"""Rewrites the table that says which file models which of TensorFlow's functions and classes.

    python -m tools.model_index

placelint imports a model's file only when a program uses it. Run this after adding or moving a model.
"""

from __future__ import annotations

import importlib
import pkgutil

import placelint
from placelint.tensorflow import catalog
from placelint.tensorflow.runtime import registry

_PACKAGES = ("libraries", "tensorflow")


def index_text() -> str:
    for name in _PACKAGES:
        package = importlib.import_module(f"{placelint.__name__}.{name}")
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            importlib.import_module(module.name)
    rows = {
        f"{member.target} {each.module.removeprefix('placelint.')}\n"
        for version in catalog.versions()
        for each in registry.registrations
        for member in filter(None, each.members(catalog.load(version)))
    }
    return "".join(sorted(rows))


if __name__ == "__main__":
    registry.INDEX.write_text(index_text(), encoding="utf-8", newline="\n")
