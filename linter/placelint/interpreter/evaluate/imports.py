"""Import statements."""

from __future__ import annotations

import re
import sys
from itertools import accumulate

from placelint.interpreter.evaluate.modules import SourceModule
from placelint.interpreter.objects.attributes import find_attribute
from placelint.interpreter.objects.unseen_writes import is_setting
from placelint.interpreter.state.frames import Frame
from placelint.interpreter.values import NOTHING, Lazy, Namespace, Unknown, Value
from placelint.interpreter.values.origins import Imported
from placelint.syntax import tree

_DEFINITION = re.compile(r"^(?:def |class )?(\w+) *[(=:]", re.MULTILINE)


def _import(name: str, frame: Frame, member: str | None = None) -> Value:
    module = frame.machine.importer.load(name)
    if module is NOTHING:
        frame.machine.importer.fail_to_import(ModuleNotFoundError(name))
        return Unknown(Imported(name))
    if isinstance(module, Unknown) and name.partition(".")[0] not in sys.stdlib_module_names:
        _note_unseen_import(name, member, frame)
    return module


def _note_unseen_import(name: str, member: str | None, frame: Frame) -> None:
    """An import asks about the machine, unless the program could not have come this far without it."""
    machine, path = frame.machine, f"{name}.{member}" if member else name
    if path not in machine.required_imports:
        machine.probes += 1
        if not machine.has_handlers():
            machine.required_imports.update(accumulate(path.split("."), "{}.{}".format))


def run_import(node: tree.Import, frame: Frame) -> None:
    frame.node = node
    for name, alias in node.names:
        module, top = _import(name, frame), name.partition(".")[0]
        frame.owner_of(alias or top)[alias or top] = module if alias else _import(top, frame)


def run_import_from(node: tree.ImportFrom, frame: Frame) -> None:
    frame.node = node
    name = frame.machine.importer.absolute(node.module, node.level, frame.module.package)
    for member, alias in node.names:
        if member == "*":
            _import_all(_import(name, frame), frame)
        elif not name:  # `from . import sibling` in a script's own folder.
            frame.owner_of(alias or member)[alias or member] = _import(member, frame)
        else:
            module = _import(name, frame, member)
            frame.owner_of(alias or member)[alias or member] = _member(module, member, frame)


def _member(module: Value, name: str, frame: Frame) -> Value:
    machine = frame.machine

    def fetch() -> Value:
        value = machine.importer.start(find_attribute(module, name))
        if value is NOTHING:
            machine.fail(ImportError(name))
            return Unknown(Imported(f"{module.name}.{name}") if isinstance(module, Namespace) else name)
        return value

    is_put_off = type(module) is SourceModule and (module.is_lazy or not module.has_run)
    if is_put_off and not frame.handlers and not frame.is_class_body:
        child = module.submodule(name)
        if type(child) is SourceModule:
            machine.importer.start(child)
        return Lazy(fetch)
    return fetch()


def _import_all(module: Value, frame: Frame) -> None:
    """Names from a star import are looked up as they are needed, apart from those that it rebinds."""
    frame.module.star_imports.append(module)
    # A module that is out of sight and may be absent is taken to be, as local settings usually are.
    if isinstance(module, Unknown) and not frame.handlers:
        for name, value in frame.variables.items():
            if is_setting(value) and not name.startswith("_"):
                frame.variables[name] = module.derive_attribute(name)
    elif isinstance(module, Namespace):
        defined = (
            set(_DEFINITION.findall(module.source.text))
            if type(module) is SourceModule and not module.has_run
            else ()
        )
        for name in [name for name in frame.variables if not name.startswith("_")]:
            if type(module) is not SourceModule or module.has_run:
                if module.exports(name):
                    frame.variables[name] = module.get(name)
            elif name in defined:
                frame.variables[name] = _rebound(module, name, frame.variables[name])


def _rebound(module: SourceModule, name: str, old: Value) -> Lazy:
    return Lazy(
        lambda: module.get(name) if module.exports(name) else old.force() if type(old) is Lazy else old
    )
