"""Imports the modules that a catalog describes, and gives each one name."""

from __future__ import annotations

import importlib
import re
import sys
from collections import deque
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

import tensorflow as tf

VERSION = tuple(int(part) for part in tf.__version__.split(".")[:2])
IS_V1 = VERSION < (2, 0)
HAS_KERAS_3 = VERSION >= (2, 16)
_CONTRIB = (
    "cudnn_rnn",
    "framework",
    "layers",
    "losses",
    "opt",
    "rnn",
    "seq2seq",
    "slim",
    "staging",
    "training",
)
_NOT_LIBRARY = re.compile(r"_test$|_tests?\.|\.examples?\.|benchmark|testdata|\.__main__|\.lib[a-z_]*so$")
_IMPLEMENTATION = re.compile(
    r"tensorflow\.(python|core|compiler|contrib|tools)(\.|$)|tensorflow_estimator\.python|tf_slim(\.|$)"
)
_GENERATED_API = re.compile(r"(\._api|(?<!\.impl)\.api)(\.|$)")
_FAMILY = re.compile(r"(tensorflow(_core|_estimator)?|(tf_)?keras|tensorboard\.summary\._tf)(\.|$)")
_NESTED_COMPAT = re.compile(r"(\.compat\.v\d)+(?=\.compat\.v\d)")


def plain_name(name: str) -> str:
    """1.15 keeps its files in `tensorflow_core` and serves them as `tensorflow`."""
    return re.sub(r"^tensorflow_core\b", "tensorflow", name)


def is_implementation(name: str) -> bool:
    """Whether a module goes by its own name, and not by the public path that leads to it."""
    return bool(_IMPLEMENTATION.match(name)) and not _GENERATED_API.search(name)


def is_public(name: str) -> bool:
    return not is_implementation(name) or bool(re.fullmatch(r"tensorflow\.contrib\.\w+|tf_slim", name))


def attributes(module: Any) -> dict[str, Any]:
    """What `module.name` really gives, lazy attributes included."""
    found = {}
    for name in sorted({*dir(module), *dir(_moved_to(module))}):
        if not name.startswith("__") or name in (
            "__version__",
            "__git_version__",
            "__internal__",
            "__operators__",
        ):
            with suppress(Exception):
                found[name] = _loaded(getattr(module, name))
    return found


def _moved_to(module: Any) -> Any:
    """The module that a `__getattr__` forwards to, as a moved module's does; otherwise the module itself."""
    cells = getattr(vars(module).get("__getattr__"), "__closure__", None) or ()
    return next((cell.cell_contents for cell in cells if isinstance(cell.cell_contents, ModuleType)), module)


def _loaded(value: Any) -> Any:
    kind = type(value).__name__
    if kind == "KerasLazyLoader":
        if HAS_KERAS_3 and "legacy" in (value._tfll_submodule or ""):
            # Keras 3 lacks these, so a program that uses them runs with TF_USE_LEGACY_KERAS.
            return importlib.import_module(f"tf_keras.api._v1.keras.{value._tfll_submodule}")
        value._initialize()
        return value._load()
    return value._load() if kind.endswith("LazyLoader") and isinstance(value, ModuleType) else value


def _import_tree(package: str) -> None:
    root = Path(importlib.import_module(package).__path__[0])
    for path in sorted(root.rglob("*.py")):
        parts = path.relative_to(root).with_suffix("").parts
        name = ".".join((package, *parts)).replace(".__init__", "")
        if not _NOT_LIBRARY.search(name) and not _GENERATED_API.search(name):
            with suppress(Exception):  # Some need packages that TensorFlow does not depend on.
                importlib.import_module(name)


def _roots() -> dict[str, ModuleType]:
    if HAS_KERAS_3:
        names = ["keras", "tf_keras", "tensorflow", "tf_keras.api._v1.keras"]
    else:  # Keras 2 became a package of its own in 2.6.
        names = ["tensorflow", "keras"] if VERSION >= (2, 6) else ["tensorflow"]
    return {name: importlib.import_module(name) for name in names}


class Modules:
    """Every module's attributes by module name, with the public modules first."""

    def __init__(self) -> None:
        self.tables: dict[str, dict[str, Any]] = {}
        self._names: dict[int, str] = {}
        self._walk(_roots())
        libraries = [f"tensorflow.contrib.{name}" for name in _CONTRIB] if IS_V1 else ["tf_slim"]
        for package in ("tensorflow.python", "tensorflow.core", "tensorflow.tools.docs", *libraries):
            _import_tree(package)
        for name in sorted(sys.modules):
            if name.startswith("tensorflow.contrib") and name.count(".") <= 2:
                attributes(sys.modules[name])  # Loads the lazy ones.
        imported = {name: sys.modules[name] for name in sorted(sys.modules) if is_implementation(name)}
        for name, module in imported.items():
            self._names.setdefault(id(module), name)
            self.tables[name] = attributes(module)
        for name, module in imported.items():
            # Packages delete the names of submodules that can still be imported.
            parent, _, last = name.rpartition(".")
            if parent in self.tables:
                self.tables[parent].setdefault(last, module)

    def name(self, module: ModuleType) -> str:
        return self._names.get(id(module)) or plain_name(module.__name__)

    def _walk(self, roots: dict[str, ModuleType]) -> None:
        """Names each generated module by its shortest public path."""
        pending = deque(roots.items())
        while pending:
            path, module = pending.popleft()
            if id(module) in self._names:
                continue
            path = self._names[id(module)] = _NESTED_COMPAT.sub("", path)
            if path in self.tables:
                continue
            self.tables[path] = table = attributes(module)
            for name, value in list(table.items()):
                if not isinstance(value, ModuleType):
                    continue
                if re.fullmatch(r"_(?!_).*|src|api", name):
                    del table[name]
                elif _FAMILY.match(value.__name__) and not is_implementation(plain_name(value.__name__)):
                    pending.append((f"{path}.{name}", value))
