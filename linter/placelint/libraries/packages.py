"""The modelled modules of one run, each built when it is first imported."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from functools import cached_property
from importlib import import_module

from placelint.interpreter.modelling import Value, more
from placelint.libraries.stdlib.environment import Environment

# Each file here has a function `NAME_module(library)` for each of the modules that it models.
_FILES = {
    "absl.app": ("absl",),
    "stdlib.argparse": ("argparse",),
    "stdlib.typing": ("abc", "numbers", "types", "typing", "typing_extensions"),
    "stdlib.collections": ("collections", "easydict"),
    "commands": ("click", "fire", "gin"),
    "stdlib.contextlib": ("contextlib", "warnings"),
    "stdlib.copy": ("copy", "weakref"),
    "stdlib.dataclasses": ("attr", "attrs", "dataclasses"),
    "stdlib.enum": ("enum",),
    "stdlib.functools": ("functools", "operator"),
    "stdlib.itertools": ("itertools", "tqdm"),
    "stdlib.mock": ("mock",),
    "numpy": ("numpy",),
    "stdlib.optparse": ("getopt", "optparse"),
    "stdlib.heapq": ("bisect", "heapq"),
    "stdlib.pathlib": ("pathlib",),
    "stdlib.pure": ("ast", "json", "math", "shlex", "string"),
    "stdlib.reflection": ("importlib", "inspect", "pydoc"),
    "stdlib.re": ("re",),
    "six": ("builtins", "future", "past", "six"),
    "stdlib.system": ("dotenv", "os", "site", "sys"),
    "stdlib.threading": ("concurrent", "multiprocessing", "threading"),
    "stdlib.unittest": ("unittest",),
}
_FILE_OF = {module: file for file, modules in _FILES.items() for module in modules}
# A project's own module with one of these names is a vendored copy, or is never the one imported.
_NEVER_SHADOWED = sys.stdlib_module_names | {"absl", "numpy", "six", "typing_extensions"}


class PythonLibrary:
    def __init__(self, arguments: Sequence[str] | None, program: str) -> None:
        """With no `arguments`, the command line and the environment are unknown."""
        self.arguments = arguments
        self.program = program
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
