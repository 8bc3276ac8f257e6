"""`absl.app`, which parses the flags, calls `main` and exits."""

from __future__ import annotations

from placelint.interpreter.modelling import (
    Lazy,
    Value,
    call,
    current,
    exit_program,
    get_attribute,
)
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary


class UsageError(Exception):
    """What `main` raises to refuse its arguments."""


def app_module(library: PythonLibrary) -> LibraryModule:
    def run(main: Value = None, argv: Value = None, flags_parser: Value = None) -> None:
        machine = current()
        if main is None:
            program = machine.importer.modules.get("__main__", machine.frame.module)
            main = get_attribute(program, "main")
        parse = library.flags_module.get("FLAGS") if flags_parser is None else flags_parser
        call(main, call(parse, library.argv if argv is None else argv))
        exit_program()

    return LibraryModule(
        "absl.app", {"run": run, "UsageError": UsageError, "flags": Lazy(lambda: library.flags_module)}
    )
