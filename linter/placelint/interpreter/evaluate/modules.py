"""The project's modules, and import statements."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Protocol
from weakref import WeakKeyDictionary

from placelint.interpreter.evaluate.plain_functions import FunctionSeries, top_level_parts
from placelint.interpreter.evaluate.registries import open_registries
from placelint.interpreter.objects.attributes import find_attribute
from placelint.interpreter.objects.calls import call
from placelint.interpreter.objects.functions import UserFunction
from placelint.interpreter.objects.globals import Globals
from placelint.interpreter.state import limits
from placelint.interpreter.state.frames import Frame, Handler
from placelint.interpreter.state.machine import Gap, Machine, catches, was_thrown
from placelint.interpreter.values import (
    MORE,
    NOTHING,
    PRIMITIVES,
    Lazy,
    Namespace,
    OutOfBudget,
    ProcessEnd,
    Unknown,
    Value,
    is_vague,
)
from placelint.interpreter.values.origins import Imported
from placelint.source import Site, Source
from placelint.syntax.tree import Block, Def
from placelint.syntax.unit import Unit, Unparsable

_MUST_RUN: WeakKeyDictionary[Source, bool] = WeakKeyDictionary()  # It depends only on the text.
_EMPTY = Unit(Source("", ""))


class Found(NamedTuple):
    unit: Unit | None  # None for a folder with no `__init__.py`.
    is_package: bool


class Loader(Protocol):
    def find(self, name: str) -> Found | None:
        """The project's module of that dotted name."""


class SourceModule(Namespace):
    def __init__(self, machine: Machine, name: str, found: Found, package: str | None = None) -> None:
        super().__init__(name)
        self.machine = machine
        self.unit = found.unit or _EMPTY
        self.source = self.unit.source
        self.is_package = found.is_package
        self.package = (
            package if package is not None else name if found.is_package else name.rpartition(".")[0]
        )
        self.is_lazy = False  # Its classes and imports are worked out only as they are needed.
        self.has_run = found.unit is None
        self.star_imports: list[Value] = []
        path = self.source.path.replace("\\", "/") or Unknown("__file__")
        self.variables.update(__file__=path, __package__=self.package, __doc__="")
        if found.is_package:
            self.variables["__path__"] = [posixpath.dirname(path) if isinstance(path, str) else path]

    def run(self) -> None:
        self.has_run = True
        try:
            body = self.unit.body
        except Unparsable as problem:
            self.report_unparsable(problem)
            self.star_imports.append(Unknown(Imported(self.name)))
            return
        self._at_top_level(self._run_each if self.is_lazy else partial(self.machine.execute, body))

    def run_part(self, body: Block, expecting: tuple[type, ...] = ()) -> None:
        """Runs some top-level statements, such as a notebook's cell, whose caller catches `expecting`."""

        def work(frame: Frame) -> None:
            frame.handlers = (Handler(expecting),) if expecting else ()
            self.machine.execute(body, frame)

        self.has_run = True
        self._at_top_level(work)

    def _run_each(self, frame: Frame) -> None:
        """Someone imports the module with success, so a statement that fails must not hide the rest."""
        for part in top_level_parts(self.unit):
            try:
                if isinstance(part, FunctionSeries):
                    part.define(frame)
                else:
                    self.machine.execute((part,), frame)
            except Exception as error:
                if not was_thrown(error):
                    raise
        for value in [value for value in self.variables.values() if type(value) is not Lazy]:
            self.machine.importer.allow_for_registrations(value)

    def define_later(self, definition: Callable[[Frame], Value]) -> Lazy:
        """Puts off a class or a decorated function until its name is read."""
        return Lazy(lambda: self.machine.importer.allow_for_registrations(self.run_deferred(definition)))

    def run_deferred(self, work: Callable[[Frame], Value]) -> Value:
        """Does top-level work that was put off, as it would have been done at import."""
        machine = self.machine
        steps_before, journals, decided = machine.steps_left, machine.journals, len(machine.decisions)
        machine.steps_left = allowance = limits.IMPORT_STEPS - machine.steps_spent_importing
        spent_before, machine.journals = machine.steps_spent_importing, []
        try:
            with machine.library.outside_all_scopes():
                return self._at_top_level(work, detached=True)
        except Exception as error:
            if not was_thrown(error):
                raise
            del machine.decisions[decided:]
            return Unknown(Imported(self.name))
        except OutOfBudget:
            if not self.source.installed_in:
                raise
            machine.exhausted_in = None
            machine.lose_package(self.source.installed_in, "importing it takes too many steps")
            self.star_imports.append(Unknown(Imported(self.name)))
            return Unknown(Imported(self.name))
        finally:
            own_steps = allowance - machine.steps_left
            machine.steps_spent_importing = max(machine.steps_spent_importing, spent_before) + own_steps
            machine.steps_left, machine.journals = steps_before, journals

    def _at_top_level(self, work: Callable[[Frame], Value], *, detached: bool = False) -> Value:
        machine, frame = self.machine, Frame(self, self.variables)
        outer = getattr(machine, "frame", None)
        frame.caller = None if detached else outer
        if self.source.installed_in and outer is not None:
            frame.caller_stack = outer.stack()
        machine.frame = frame
        try:
            return work(frame)
        finally:
            machine.frame = outer or frame

    def report_unparsable(self, problem: Unparsable) -> None:
        offset = sum(len(line) + 1 for line in self.source.text.split("\n")[: problem.line - 1])
        gap = Gap(Site(self.source, offset, offset), problem.reason)
        self.machine.spend(len(self.source.text) // 2000)
        if self.source.installed_in:
            cause = f"line {problem.line} of `{self.name}` cannot be read ({problem.reason})"
            self.machine.lose_package(self.source.installed_in, cause)
        elif gap not in self.machine.limits_hit:
            self.machine.limits_hit.append(gap)

    def ensure_run(self) -> None:
        if not self.has_run:
            self.is_lazy = True
            self.run_deferred(lambda _: self.run())

    def get(self, name: str) -> Value:
        if not self.has_run and self.is_package and not self._may_define(name):
            child = self.submodule(name)
            if child is not NOTHING:
                return child
        self.ensure_run()
        value = self.variables.get(name, NOTHING)
        if type(value) is Lazy and not value.is_running:
            return value.force()
        if value is not NOTHING and type(value) is not Lazy:
            return value
        if name == "__dict__":
            return Globals(self)
        value = self.submodule(name)
        if value is NOTHING:
            value = self._from_star_imports(name)
        if value is NOTHING and "__getattr__" in self.variables:
            return call(self.get("__getattr__"), name)
        return value

    def set(self, name: Value, value: Value) -> None:
        self.ensure_run()
        if isinstance(name, str) and not is_vague(name):
            super().set(name, value)
            return
        # It may have added any name, or replaced a setting. Hardly any program replaces its functions so.
        self.machine.spend(len(self.variables) // 4)
        if not any(isinstance(source, Unknown) for source in self.star_imports):
            self.star_imports.append(Unknown(Imported(self.name)))
        for known, old in self.variables.items():
            if type(old) in (*PRIMITIVES, list, tuple) and not known.startswith("_"):
                self.variables[known] = Unknown(f"the global {known}")

    def _may_define(self, name: str) -> bool:
        text = self.source.text
        is_named = name in text and re.search(rf"\b{re.escape(name)}\b", text) is not None
        return is_named or "import *" in text or "__getattr__" in text

    def names(self) -> list[Value]:
        self.ensure_run()
        names = Globals(self).keys()
        return sorted(name for name in names if name is not MORE) + [name for name in names if name is MORE]

    def submodule(self, name: str) -> Value:
        return self.machine.importer.project_module(f"{self.name}.{name}") if self.is_package else NOTHING

    def missing_global(self, name: str) -> Value:
        value = self._from_star_imports(name, skip_unknown=name in self.machine.builtins)
        if value is NOTHING:
            value = self.machine.builtins.get(name, NOTHING)
        return self.machine.fail(NameError(name)) if value is NOTHING else value

    def _from_star_imports(self, name: str, *, skip_unknown: bool = False) -> Value:
        if not self.star_imports:
            return NOTHING
        sources, self.star_imports = self.star_imports, []  # Guards against cycles of star imports.
        try:
            for position, source in reversed(list(enumerate(sources))):
                if isinstance(source, Namespace) and source.exports(name):
                    # The source may have had the name from this module, as it was when it imported that one.
                    self.star_imports = sources[:position]
                    return source.get(name)
            unknown = next((source for source in sources if isinstance(source, Unknown)), None)
            return NOTHING if unknown is None or skip_unknown else unknown.derive_attribute(name)
        finally:
            self.star_imports = sources

    def exports(self, name: str) -> bool:
        self.ensure_run()
        listed = self.variables.get("__all__")
        if isinstance(listed, list | tuple) and all(isinstance(item, str) for item in listed):
            return name in listed
        inherited = self._from_star_imports(name, skip_unknown=True) is not NOTHING
        value = self.variables.get(name, NOTHING)
        is_bound = value is not NOTHING and not (type(value) is Lazy and value.is_running)
        return not name.startswith("_") and (is_bound or inherited)


class Importer:
    def __init__(self, machine: Machine, loader: Loader, *, lazy: bool) -> None:
        self._machine = machine
        self._loader = loader
        self._is_lazy = lazy
        self.modules: dict[str, Value] = {}
        self.is_a_survey = False  # The run is lazy only for speed, and another can import everything.
        self.needs_every_import = False  # The survey gave up.
        self._registries: dict[int, Value] = {}
        self._is_catching_up = False
        # For each series that was defined, its module's frame and the functions that were asked for.
        self.function_series: dict[FunctionSeries, tuple[Frame, dict[Def, UserFunction]]] = {}

    def allow_for_registrations(self, value: Value) -> Value:
        """The imports and definitions that were put off may have filled the tables in a global."""
        self._registries |= open_registries(value)
        return value

    def ask_what_was_registered(self, table: Value = NOTHING) -> None:
        """The program is about to depend on a table's unseen part, or with no table on a class's heirs."""
        if self.is_a_survey and (table is NOTHING or id(table) in self._registries):
            self.needs_every_import = True
            raise ProcessEnd

    def folder_entries(self, folder: str) -> tuple[tuple[str, ...], tuple[str, ...]] | None:
        """The names of the files and of the folders in a folder of the project's code, or None."""
        entries = getattr(self._loader, "folder_entries", None)
        return None if entries is None else entries(folder)

    def add_path(self, folder: str) -> None:
        """The program put a folder on `sys.path`."""
        add = getattr(self._loader, "add_path", None)
        if add is not None:
            add(folder)

    def project_module(self, name: str) -> Value:
        """The module, not yet run, or NOTHING."""
        if name not in self.modules:
            found = self._loader.find(name)
            if found is None:
                return NOTHING
            self.modules[name] = SourceModule(self._machine, name, found)
        return self.modules[name]

    def absolute(self, name: str, level: int, package: str) -> str:
        """The full name of a module that is imported from `package` with `level` leading dots."""
        parts = package.split(".")
        return ".".join(filter(None, [*parts[: len(parts) - level + 1], name])) if level else name

    def load(self, name: str) -> Value:
        """Imports a dotted name and returns its last part, or NOTHING if it is certainly absent."""
        top, *parts = name.split(".")
        self._machine.spend(1 + len(parts))
        if top not in self.modules:
            shadowed = self._loader.find(top) is not None
            modelled = self._machine.library.module(top, shadowed=shadowed)
            if modelled is not None or not (shadowed or self._follows_installed(top)):
                self.modules[top] = Unknown(Imported(top)) if modelled is None else modelled
        module = self.start(self.project_module(top))
        for part in parts:
            module = self.start(self._child(module, part))
            if module is NOTHING:
                break
        return module

    def reload(self, module: Value) -> Value:
        """Runs one of the project's modules again, over the globals that it has."""
        is_own = type(module) is SourceModule and not module.source.installed_in
        if is_own and module.has_run and module is not self._machine.frame.module:
            module.has_run = False
            module.ensure_run() if module.is_lazy else module.run()
        return module

    def forget(self, name: str) -> None:
        """The next import of one of the project's modules runs it afresh."""
        module = self.modules.get(name)
        if type(module) is SourceModule and not module.source.installed_in:
            del self.modules[name]

    def load_member(self, name: str) -> Value:
        """The module, or the member of one, that a dotted name stands for, or NOTHING."""
        owner, _, last = name.rpartition(".")
        found = self.load(name)
        if found is NOTHING and owner and (found := self.load_member(owner)) is not NOTHING:
            return find_attribute(found, last)
        return found

    def _follows_installed(self, package: str) -> bool:
        follow = getattr(self._loader, "follow_installed", None)
        return follow is not None and not self._machine.library.is_described(package) and follow(package)

    def _child(self, parent: Value, name: str) -> Value:
        child = parent.submodule(name) if isinstance(parent, Namespace) else NOTHING
        if child is not NOTHING:
            return child
        child = (
            self.modules.get(f"{parent.name}.{name}", NOTHING) if type(parent) is SourceModule else NOTHING
        )
        child = find_attribute(parent, name) if child is NOTHING else child
        # A module's functions, classes and constants cannot be imported as if they were modules.
        return (
            NOTHING if type(parent) is SourceModule and not isinstance(child, Namespace | Unknown) else child
        )

    def fail_to_import(self, error: ImportError) -> Value:
        """A module of the project is absent. With no handler for that, it is taken to be generated."""
        machine = self._machine
        if any(each.recovers and catches(each.classes, error) for each in machine.frame.handlers):
            machine.throw(error)
        return machine.fail(error)

    def start(self, module: Value) -> Value:
        """Runs a module at its import, as Python does, unless that can safely be put off.

        An installed module always waits until one of its names is needed, so most of a library is never read.
        """
        if type(module) is SourceModule and not module.has_run and not module.source.installed_in:
            if not self._is_lazy:
                module.run()
            elif self.is_a_survey:
                self._run_acting_modules(module)
            elif self._must_run(module.source):
                module.ensure_run()
        return module

    def _run_acting_modules(self, module: SourceModule) -> None:
        """Of all that importing the module would run, runs those that do more than define names."""
        frame = self._machine.frame
        is_nested = frame.module.is_lazy and frame.variables is frame.module.variables
        if self._is_catching_up or is_nested or module.unit is _EMPTY:
            return  # The import that led here has run them.
        names = getattr(self._loader, "acting_modules", lambda _: None)(module.source.path)
        if names is None:
            self.ask_what_was_registered()
        self._is_catching_up = True
        try:
            for acting in map(self.project_module, names or ()):
                if type(acting) is SourceModule:
                    acting.ensure_run()
        finally:
            self._is_catching_up = False

    def _must_run(self, source: Source) -> bool:
        if source not in _MUST_RUN:
            _MUST_RUN[source] = self._machine.library.must_run_at_import(source)
        return _MUST_RUN[source]
