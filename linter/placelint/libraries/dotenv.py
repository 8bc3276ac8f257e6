"""`python-dotenv`, which sets environment variables from a file. Its own parser reads the text."""

from __future__ import annotations

import posixpath
from io import StringIO

from placelint.interpreter.modelling import NOTHING, Unknown, Value, current, join, library_result, to_text
from placelint.libraries.namespaces import LibraryModule
from placelint.libraries.packages import PythonLibrary
from placelint.libraries.settings.parsing import text_at, text_of
from placelint.source import HOLE


def _find(filename: Value = ".env", *_others: Value, **_options: Value) -> str:
    """The nearest file of that name, from the folder of the caller upwards."""
    machine = current()
    folder = machine.frame.module.source.path
    while isinstance(filename, str) and folder != (folder := posixpath.dirname(folder)):
        if machine.files.find(path := posixpath.join(folder, filename)) is not None:
            return path
    return HOLE


def dotenv_module(library: PythonLibrary) -> LibraryModule:
    def read(path: Value, stream: Value, *, overrides: bool) -> dict[str, Value] | None:
        from dotenv.parser import parse_stream
        from dotenv.variables import Variable, parse_variables

        def lookup(variable: Variable) -> str:
            own, outer = values.get(variable.name, NOTHING), library.environ.read(variable.name)
            found = [each for each in ((own, outer) if overrides else (outer, own)) if each is not NOTHING]
            return to_text(found[0] or "") if found and not isinstance(found[0], Unknown) else HOLE

        text = text_of(stream) if stream is not None else text_at(_find() if path is None else path)
        if text is None:
            return None
        values: dict[str, Value] = {}
        for binding in parse_stream(StringIO(text)):
            current().spend(2)
            if binding.key is not None:
                atoms = parse_variables(binding.value or "")
                parts = [lookup(atom) if isinstance(atom, Variable) else atom.resolve({}) for atom in atoms]
                values[binding.key] = None if binding.value is None else join(parts)
        return values

    def load(
        dotenv_path: Value = None,
        stream: Value = None,
        verbose: Value = False,
        override: Value = False,
        **_: Value,
    ) -> Value:
        values = read(dotenv_path, stream, overrides=override is True) if isinstance(override, bool) else None
        if values is None:
            library.environ.load_unseen(overrides=override is not False)
            return Unknown("whether a .env file exists")
        for name, value in values.items():
            if value is not None and (override or library.environ.read(name) is NOTHING):
                library.environ.write(name, value)
        return bool(values)

    def values_of(dotenv_path: Value = None, stream: Value = None, **_: Value) -> Value:
        values = read(dotenv_path, stream, overrides=True)
        return library_result("dotenv.dotenv_values") if values is None else values

    return LibraryModule("dotenv", {"load_dotenv": load, "dotenv_values": values_of, "find_dotenv": _find})
