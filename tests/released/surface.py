"""Describes the interface as plain data, so that today's can be compared with a release's.

To record a release, run this file with that release first on PYTHONPATH, and save what it prints.
"""

import argparse
import inspect
import json
import re
import tempfile
from importlib import import_module
from pathlib import Path

import placelint

MODULES = ["placelint.rule", "placelint.trace", "placelint.messages.diagnoses"]
# A rule meets these modules' classes in a trace, but does not construct them.
REACHED = [
    "placelint.graph.devices",
    "placelint.graph.hardware",
    "placelint.graph.nodes",
    "placelint.placement.results",
    "placelint.source",
]
COMMANDS = ["check", "place", "rule", "interpolate", "dump", "server", "clean"]


def parameters(function):
    """Each is `name`, with `*` before it if it cannot be positional, and `=` after it if it is optional."""
    stars = {"KEYWORD_ONLY": "*", "VAR_POSITIONAL": "*...", "VAR_KEYWORD": "**"}
    return [
        stars.get(each.kind.name, "") + each.name + ("" if each.default is each.empty else "=")
        for each in inspect.signature(function).parameters.values()
    ]


def members(name, kind):
    """Fields, properties and methods. Only a method has parameters."""
    found = {}
    for base in reversed([base for base in kind.__mro__ if base.__module__.startswith("placelint")]):
        assigned = re.findall(r"\bself\.(\w+)(?:: [^=\n]+)? = ", inspect.getsource(base))
        for member in [*vars(base), *inspect.get_annotations(base), *assigned]:
            value = getattr(kind, member, None)
            if not member.startswith("_"):
                found[f"{name}.{member}"] = (
                    parameters(value) if inspect.isroutine(value) and callable(value) else None
                )
    return found


def defined_in(module):
    values = vars(import_module(module)).items()
    return {
        f"{module}.{name}": value
        for name, value in values
        if not name.startswith("_") and getattr(value, "__module__", None) == module
    }


def returned_types():
    """What `check` and `place` return, by how a caller comes to it."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "a.py")
        path.write_text("import tensorflow as tf\nwith tf.device('/cpu:0'):\n    tf.Variable(1.0)\n")
        result, placed = placelint.check(path, cache=False), placelint.place(path, cache=False)
        path.write_text("(")
        values = {
            "Result.coverage": result.coverage,
            "Result.coverage.incomplete[]": placelint.check(path, cache=False).coverage.incomplete[0],
            "Result.programs[]": result.programs[0],
            "Result.rules[]": result.rules["no-kernel"],
            "Result.sources": result.sources,
            "Result.sources.place()": result.sources.place(str(path), 1),
            "Placed.graphs[]": placed.graphs[0],
            "Placed.graphs[].ops[]": placed.graphs[0].ops[0],
        }
    return {name: type(value) for name, value in values.items()}


def python_names():
    public = {f"placelint.{name}": getattr(placelint, name) for name in placelint.__all__}
    classes = returned_types()
    for module in MODULES:
        public |= defined_in(module)
    for module in REACHED:
        classes |= defined_in(module)
    found = {}
    for name, value in public.items():
        is_exception = inspect.isclass(value) and issubclass(value, Exception)
        found[name] = parameters(value) if callable(value) and not is_exception else None
    for name, value in (public | classes).items():
        if inspect.isclass(value):
            found |= members(name, value)
    return found


def command_line():
    """Each flag, with whether it takes a value, and each of its choices."""
    words = []
    for command in COMMANDS:
        parser = argparse.ArgumentParser()
        import_module(f"placelint.cli.{command}").add_arguments(parser)
        for action in parser._actions:
            for flag in action.option_strings:
                values = [""] if action.nargs == 0 else action.choices or ["VALUE"]
                words += [f"{command} {flag} {value}".strip() for value in values]
    return sorted(words)


def rules():
    installed = placelint.Workspace(placelint.Options(cache=False)).rules
    return sorted(f"{name} {rule.severity}" for name, rule in installed.items())


if __name__ == "__main__":
    python = {name: value and " ".join(value) for name, value in sorted(python_names().items())}
    print(json.dumps({"python": python, "command line": command_line(), "rules": rules()}, indent=1))
