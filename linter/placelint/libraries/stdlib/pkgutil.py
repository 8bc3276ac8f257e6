"""`pkgutil`: listing the project's own modules. What an installed package holds is unknown."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from placelint.interpreter.modelling import (
    Imported,
    Namespace,
    Unknown,
    Value,
    call,
    collect,
    current,
    find_attribute,
    is_vague,
    more,
)
from placelint.libraries.namespaces import LibraryModule, unchanged
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.collections import namedtuple
from placelint.libraries.stdlib.importlib import import_module
from placelint.libraries.stdlib.io import path_text
from placelint.libraries.stdlib.pydoc import locate


def _modules_in(folder: str) -> dict[str, bool] | None:
    """Each module's name, and whether it is a package."""
    entries = current().importer.folder_entries
    if (found := entries(folder)) is None:
        return None
    files, folders = found
    modules = {name.removesuffix(".py"): False for name in files if name.endswith(".py")}
    for name in folders:
        if (inner := entries(posixpath.join(folder, name))) and "__init__.py" in inner[0]:
            modules[name] = True
    return {name: modules[name] for name in sorted(modules) if name != "__init__" and "." not in name}


def _listed(path: Value, prefix: Value, *, descends: bool) -> Iterator[Value]:
    describe = namedtuple("ModuleInfo", ("module_finder", "name", "ispkg"))
    finder = Unknown(Imported("importlib.machinery.FileFinder"))
    for folder in [None] if path is None else collect(path):
        modules = _modules_in(path_text(folder)) if isinstance(prefix, str) and not is_vague(prefix) else None
        if modules is None:
            yield from (call(describe, finder, Unknown("a module's name"), Unknown("ispkg")), more())
        for name, is_package in (modules or {}).items():
            yield call(describe, finder, prefix + name, is_package)
            if descends and is_package and isinstance(package := import_module(prefix + name), Namespace):
                yield from _listed(find_attribute(package, "__path__"), f"{prefix}{name}.", descends=True)


def _iter_modules(path: Value = None, prefix: Value = "") -> list[Value]:
    return list(_listed(path, prefix, descends=False))


def _walk_packages(path: Value = None, prefix: Value = "", onerror: Value = None) -> list[Value]:
    return list(_listed(path, prefix, descends=True))


def _resolve_name(name: Value) -> Value:
    return locate(name.replace(":", ".").rstrip(".") if isinstance(name, str) else name)


def pkgutil_module(_library: PythonLibrary) -> LibraryModule:
    members = {"iter_modules": _iter_modules, "walk_packages": _walk_packages, "resolve_name": _resolve_name}
    return LibraryModule("pkgutil", {**members, "extend_path": unchanged})
