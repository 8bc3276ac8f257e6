"""The modelled modules of one run, each built when it is first imported."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from functools import cached_property
from importlib import import_module

from placelint.interpreter.modelling import Value, more
from placelint.libraries.stdlib.environment import Environment

_STANDARD = """
    abc argparse ast bisect collections concurrent contextlib copy dataclasses enum functools getopt heapq
    importlib inspect itertools json math multiprocessing numbers operator optparse os pathlib pkgutil pydoc
    queue re runpy shlex site string sys threading types typing unittest warnings weakref
    configparser io timeit
"""
_THIRD_PARTY = "horovod mpi4py click dotenv fire numpy pytest six tqdm typer"
# For each package, the file in this folder whose function `PACKAGE_module(library)` builds its model.
_FILE_OF = {
    **{name: f"stdlib.{name}" for name in _STANDARD.split()},
    **{name: name for name in _THIRD_PARTY.split()},
    "absl": "absl.package",
    "ipython_session": "ipython.shell",
    "google": "protobuf",
    "keras": "keras.standalone",  # Only for a TensorFlow whose catalog has no such package.
    # These share the model of the library that they extend or stand in for.
    **dict.fromkeys(("attr", "attrs"), "stdlib.dataclasses"),
    **dict.fromkeys(("builtins", "future", "past"), "six"),
    **dict.fromkeys(("simplejson", "ujson"), "stdlib.json"),
    **{name: f"settings.{name}" for name in ("gin", "hydra", "ml_collections", "omegaconf", "yacs")},
    **dict.fromkeys(("addict", "attrdict", "box", "bunch", "easydict", "munch"), "settings.attribute_dicts"),
    **dict.fromkeys(("toml", "tomli", "tomllib"), "settings.toml"),
    **dict.fromkeys(("ruamel", "ruamel_yaml", "yaml"), "settings.yaml"),
    **dict.fromkeys(("distutils", "looseversion", "packaging", "pkg_resources"), "version_numbers"),
    "codecs": "stdlib.io",
    "ConfigParser": "stdlib.configparser",
    "imp": "stdlib.source_files",
    "mock": "stdlib.mock",
    "typing_extensions": "stdlib.typing",
}
# A project's own module with one of these names is a vendored copy, or is never the one imported.
_NEVER_SHADOWED = sys.stdlib_module_names | {"absl", "horovod", "numpy", "six", "typing_extensions"}


class PythonLibrary:
    """The libraries other than TensorFlow and Keras, and the process state that they share."""

    def __init__(self, arguments: Sequence[str] | None, program: str, tensorflow: str | None = None) -> None:
        """With no `arguments`, the command line and the environment are unknown."""
        self.arguments = arguments
        self.program = program
        self.tensorflow = tensorflow  # Its version, which narrows down that of Python.
        self.environ = Environment(is_known=arguments is not None)
        self._modules: dict[str, Value] = {}

    def module(self, name: str, *, shadowed: bool = False) -> Value:
        """The top-level module, or None if it has no model."""
        if name not in _FILE_OF or (shadowed and name not in _NEVER_SHADOWED):
            return None
        if name not in self._modules:
            file = import_module(f"placelint.libraries.{_FILE_OF[name]}")
            self._modules[name] = getattr(file, f"{name}_module")(self)
        return self._modules[name]

    @cached_property
    def argv(self) -> list[Value]:
        return [self.program, more()] if self.arguments is None else [self.program, *self.arguments]

    @property
    def flags_module(self) -> Value:
        return self.module("absl").get("flags")

    @property
    def app_module(self) -> Value:
        return self.module("absl").get("app")
