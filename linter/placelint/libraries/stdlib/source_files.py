"""The ways to run a Python file by its path: `importlib.util`, `importlib.machinery` and `imp`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from placelint.interpreter.modelling import (
    Imported,
    Model,
    Namespace,
    Unknown,
    Value,
    call,
    current,
    module_at,
    run_module,
)
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.stdlib.io import path_text

if TYPE_CHECKING:
    from placelint.libraries.packages import PythonLibrary


class SourceFileLoader(Model):
    """Loads one file as a module."""

    def __init__(self, fullname: Value, path: Value) -> None:
        self.name, self.path = fullname, path

    def create_module(self, spec: Value = None) -> Value:
        module = module_at(path_text(self.path), self.name)
        if module is None:
            return call(Unknown(Imported("importlib.util.module_from_spec")), self.path)
        module.has_run = True  # Setting or reading an attribute must not run it.
        return module

    def exec_module(self, module: Value) -> None:
        own = module_at(path_text(self.path), self.name)
        if own is None or not isinstance(module, Namespace):
            call(Unknown(Imported("importlib.machinery.SourceFileLoader.exec_module")), module)
            if isinstance(module, Namespace):
                module.set(Unknown("a name"), None)
            return
        own.variables, own.star_imports = module.variables, getattr(module, "star_imports", [])
        run_module(own)

    def load_module(self, name: Value = None) -> Value:
        module = self.create_module()
        if isinstance(module, Namespace):
            current().importer.modules[module.name] = module
        self.exec_module(module)
        return module


class ModuleSpec(Model):
    """Says how to load a module."""

    def __init__(self, name: Value, loader: Value, **_options: Value) -> None:
        self.name, self.loader = name, loader


def _spec_from_file_location(name: Value, location: Value = None, **_options: Value) -> ModuleSpec:
    return ModuleSpec(name, SourceFileLoader(name, location))


def _module_from_spec(spec: Value) -> Value:
    if isinstance(spec, ModuleSpec) and isinstance(spec.loader, SourceFileLoader):
        return spec.loader.create_module()
    return call(Unknown(Imported("importlib.util.module_from_spec")), spec)


def load_source(name: Value, pathname: Value, file: Value = None) -> Value:
    return SourceFileLoader(name, pathname).load_module()


UTIL_MEMBERS = {
    "spec_from_file_location": _spec_from_file_location,
    "spec_from_loader": ModuleSpec,
    "module_from_spec": _module_from_spec,
}
MACHINERY_MEMBERS = {"SourceFileLoader": SourceFileLoader, "ModuleSpec": ModuleSpec}


def imp_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule("imp", {"load_source": load_source})
