"""`importlib`: importing a module by a name that the program computes."""

from __future__ import annotations

from placelint.interpreter.modelling import (
    NOTHING,
    Namespace,
    Unknown,
    Value,
    call,
    current,
    forget_items,
    get_attribute,
    is_open,
    is_vague,
    more,
)
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.stdlib.source_files import MACHINERY_MEMBERS, UTIL_MEMBERS
from placelint.source import HOLE


def _is_registry(value: Value) -> bool:
    """Whether it is a table that modules may add their functions and classes to."""
    if type(value) not in (dict, list, set):
        return False
    current().spend(len(value) // 8)
    return all(map(callable, value.values() if isinstance(value, dict) else value))


def _leave_open(table: Value) -> None:
    if is_open(table):
        return
    if isinstance(table, dict):
        table[more()] = Unknown("what an unseen module registered")
    else:
        call(get_attribute(table, "append" if isinstance(table, list) else "add"), more())


def allow_for_unseen_import(name: Value) -> None:
    """Some module of the project has run, perhaps a plug-in that registers itself.

    It may have changed any table of the package that its name starts with, and added to any registry.
    """
    machine = current()
    package = name.partition(HOLE)[0].rpartition(".")[0] if isinstance(name, str) else ""
    home = machine.importer.load(package) if package and not package.startswith(".") else None
    if isinstance(home, Namespace):
        home.names()  # Runs it, if that was put off.
    for module in list(machine.importer.modules.values()):
        if isinstance(module, Namespace) and "__file__" in module.variables:
            machine.spend(len(module.variables) // 8)
            for table in list(module.variables.values()):
                if module is home and type(table) is dict and not _is_registry(table):
                    forget_items(table)
                elif (module is home and type(table) in (list, set)) or (
                    module.name != "__main__" and _is_registry(table)
                ):
                    _leave_open(table)


def import_module(name: Value, package: Value = None) -> Value:
    if isinstance(name, str) and name.startswith(".") and isinstance(package, str):
        name = current().importer.absolute(name.lstrip("."), len(name) - len(name.lstrip(".")), package)
    if not isinstance(name, str) or is_vague(name) or name.startswith("."):
        allow_for_unseen_import(name)
        return Unknown("a module with an unknown name")
    module = current().importer.load(name)
    return current().importer.fail_to_import(ModuleNotFoundError(name)) if module is NOTHING else module


def importlib_module(_library: PythonLibrary) -> LibraryModule:
    return LibraryModule(
        "importlib",
        {
            "import_module": import_module,
            "reload": lambda module: current().importer.reload(module),
            "util": LibraryModule("importlib.util", UTIL_MEMBERS),
            "machinery": LibraryModule("importlib.machinery", MACHINERY_MEMBERS),
        },
    )
