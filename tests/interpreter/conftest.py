"""Runs programs on the interpreter with the Python models and no TensorFlow."""

import posixpath
import textwrap
from contextlib import contextmanager, nullcontext

import pytest

from placelint.interpreter.evaluate.modules import Found, SourceModule
from placelint.interpreter.evaluate.running import new_machine, running
from placelint.interpreter.state import limits
from placelint.interpreter.state.machine import current
from placelint.interpreter.state.plan import Plan
from placelint.interpreter.values import Unknown, sources_of
from placelint.libraries.effects import effects_of
from placelint.libraries.packages import PythonLibrary
from placelint.source import Source
from placelint.syntax.unit import Unit


class Library:
    def __init__(self, arguments):
        self.python = PythonLibrary(arguments, "main.py")
        self.unknown_calls = []
        self.unknown_scopes = []

    def module(self, name, *, shadowed):
        return self.python.module(name, shadowed=shadowed)

    def must_run_at_import(self, source):
        return False

    def effects_of(self, origin):
        return effects_of(origin)

    def may_write_files(self, callee):
        return True

    def write_unknown(self, name):
        pass

    def call_unknown(self, callee, arguments, keywords):
        self.unknown_calls.append(str(callee.origin))
        return Unknown(
            callee.origin.result(current().site()), sources_of([callee, *arguments, *keywords.values()])
        )

    @contextmanager
    def unknown_scope(self, manager):
        self.unknown_scopes.append(str(manager.origin))
        yield

    def outside_all_scopes(self):
        return nullcontext()


class Loader:
    def __init__(self, files):
        self.units = {
            path: Unit(Source("/project/" + path, textwrap.dedent(text))) for path, text in files.items()
        }
        self.added = []

    def find(self, name):
        stem = name.replace(".", "/")
        for path, is_package in ((f"{stem}/__init__.py", True), (f"{stem}.py", False)):
            if path in self.units:
                return Found(self.units[path], is_package)
        return Found(None, True) if any(path.startswith(stem + "/") for path in self.units) else None

    def read(self, path):
        return self.units.get(posixpath.normpath(path).removeprefix("/project/"))

    def starting_folders(self):
        return ["/project"]

    def add_path(self, folder):
        self.added.append(folder)


class Run:
    """One run of a program, which reports values by calling `show`."""

    def __init__(self, files, arguments=(), plan=None, lazy=False, budget=limits.PROGRAM_STEPS):
        self.loader = Loader({"main.py": files} if isinstance(files, str) else files)
        self.library = Library(arguments)
        self.machine = machine = new_machine(
            self.library, self.loader, plan or Plan(), budget, lazy_imports=lazy
        )
        self.shown = []
        machine.builtins = {**machine.builtins, "show": lambda *values: self.shown.extend(values)}
        main = machine.importer.modules["__main__"] = SourceModule(
            machine, "__main__", self.loader.find("main")
        )
        with running(machine):
            main.run()


@pytest.fixture
def run():
    return Run
