"""Runs programs given as text through the analysis."""

import importlib
import pkgutil
import posixpath
import textwrap

import placelint_rules
from placelint.analysis import checking, placing
from placelint.analysis.jobs import AnalysisJob
from placelint.graph.hardware import parse_hardware
from placelint.interpreter.evaluate.modules import Found
from placelint.rule import Rule
from placelint.source import Source
from placelint.syntax.unit import Unit


class Files:
    """A project held in memory. `main.py` is the file that is checked."""

    def __init__(self, files):
        files = {"main.py": files} if isinstance(files, str) else files
        self.units = {
            path: Unit(Source(f"/{path}", textwrap.dedent(text).lstrip("\n"), path))
            for path, text in files.items()
        }

    def find(self, name):
        stem = name.replace(".", "/")
        if f"{stem}.py" in self.units:
            return Found(self.units[f"{stem}.py"], False)
        if any(path.startswith(f"{stem}/") for path in self.units):
            return Found(self.units.get(f"{stem}/__init__.py"), True)
        return None

    def read(self, path):
        return self.units.get(posixpath.normpath(path).lstrip("/"))

    def starting_folders(self):
        return [""]

    def is_mentioned(self, name):
        return any(name in unit.source.text for path, unit in self.units.items() if path != "main.py")


def all_rules():
    for module in pkgutil.iter_modules(placelint_rules.__path__):
        importlib.import_module(f"placelint_rules.{module.name}")
    found, pending = [], Rule.__subclasses__()
    while pending:
        rule = pending.pop(0)
        pending += rule.__subclasses__()
        if rule.__module__.startswith("placelint_rules.") and "name" in vars(rule):
            found.append(rule())
    return found


def _job(project, devices, tensorflow, args, **options):
    return AnalysisJob(
        "main", project.find("main"), tensorflow, devices and parse_hardware(devices), tuple(args), **options
    )


def check(files, devices=None, tensorflow="2.22", args=(), **options):
    project = Files(files)
    return checking.check(_job(project, devices, tensorflow, args, **options), project, all_rules())


def errors(files, devices=None, tensorflow="2.22", args=(), **options):
    """The rules that report an error, in order of name."""
    findings = check(files, devices, tensorflow, args, **options).findings
    return sorted({finding.rule for finding in findings if finding.severity == "error"})


def trace(files, devices=None, tensorflow="2.22", args=()):
    project = Files(files)
    return placing.trace_program(_job(project, devices, tensorflow, args), project)


def placed(files, devices=None, tensorflow="2.22", args=()):
    """Each op's device, by name, in short form."""
    return {
        node.name: device and device.short
        for execution in trace(files, devices, tensorflow, args).executions
        for node, device in execution.placement.devices.items()
    }
