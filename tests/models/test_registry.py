"""A model is found whatever was looked up before it, or results would depend on the order of the files."""

import re
import subprocess
import sys

import grimp

from placelint.models import catalog
from placelint.models.tensorflow import registry

# In a process of its own, since a module registers its models only when it is first imported.
SURVEY = """
import importlib, sys
import placelint.models.library
from placelint.models.tensorflow import registry

class Reporting(list):
    def extend(self, entries):
        frame = sys._getframe(1)
        while frame.f_code.co_name != "<module>":
            frame = frame.f_back
        for path, _, _ in entries:
            print(frame.f_globals["__name__"], path)

registry._registered = Reporting()
for name in registry._SOURCES:
    importlib.import_module(f"{registry.__package__}.{name}")
"""


def test_each_name_loads_the_module_that_models_it():
    survey = subprocess.run([sys.executable, "-c", SURVEY], capture_output=True, text=True, check=True)
    registered = [line.split() for line in survey.stdout.splitlines()]
    imports = grimp.build_graph("placelint", cache_dir=None)
    modules = {f"{registry.__package__}.{name}": pattern for name, pattern in registry._SOURCES.items()}
    loads = {module: {module, *imports.find_upstream_modules(module)} for module in modules}
    unreachable = {
        (module, member.target)
        for version in ("1.15", "2.22")
        for module, path in registered
        for member in filter(None, map(catalog.load(version).resolve, registry._spellings(path)))
        if not any(module in loads[each] and re.search(modules[each], member.target) for each in modules)
    }
    assert registered
    assert unreachable == set()
