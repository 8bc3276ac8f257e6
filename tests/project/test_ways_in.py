"""Each way into a program leads to the same mistake, whether its file or its folder is named."""

import pytest

import support
from placelint.api import Workspace
from placelint.project.config.options import Options

WORK = """\
import tensorflow as tf
def work(device):
    with tf.device(device):
        tf.ones([2]) * 2
"""
REGISTRY = """\
TABLE, NAMES = {}, []
def register(function):
    TABLE[function.__name__] = function
    NAMES.append(function)
    return function
class Base:
    heirs = {}
    def __init_subclass__(cls):
        Base.heirs[cls.__name__] = cls
"""
PLUG_IN = """\
from zoo.registry import Base, register
@register
def last(): return "gpu0"
class Heir(Base):
    device = "gpu0"
"""


def errors(*paths, **options):
    findings = Workspace(Options(**options)).check(*([paths] if paths else [])).findings
    return sorted({finding.rule for finding in findings if finding.severity == "error"})


@pytest.mark.parametrize("others", [0, 90])
@pytest.mark.parametrize(
    "device",
    [
        "registry.TABLE['last']()",
        "registry.TABLE.get('last', lambda: 'cpu')()",
        "list(registry.TABLE.values())[0]()",
        "registry.NAMES[0]()",
        "[each() for each in registry.NAMES][0]",
        "registry.Base.heirs['Heir'].device",
        "registry.Base.__subclasses__()[0].device",
        "settings.DEVICE",
    ],
)
def test_what_an_import_does_is_seen_however_many_there_are(folder, others, device):
    parts = {f"zoo/part_{number}.py": "" for number in range(others)}
    imports = "".join(f"from zoo import part_{number}\n" for number in range(others))
    folder.write(
        {
            **parts,
            "zoo/__init__.py": f"{imports}from zoo import last, patch\n",
            "zoo/registry.py": REGISTRY,
            "zoo/last.py": PLUG_IN,
            "zoo/patch.py": "import settings\nsettings.DEVICE = 'gpu0'\n",
            "settings.py": "DEVICE = 'cpu'\n",
            "job.py": WORK,
            "train.py": f"import job, settings\nfrom zoo import registry\njob.work({device})\n",
        }
    )
    assert errors() == errors("train.py") == ["malformed-device"]


@pytest.mark.parametrize(
    "scan",
    [
        "for _, name, _ in pkgutil.iter_modules(__path__): import_module('.' + name, __name__)",
        "for each in pkgutil.walk_packages(__path__, 'zoo.'): __import__(each.name)",
        "for it in pkgutil.iter_modules([os.path.dirname(__file__)]): __import__('zoo', fromlist=[it[1]])",
        "try: import_module('zoo.registry.register')\nexcept ImportError: import zoo.last",
        "for it in os.listdir(os.path.dirname(__file__)): it[0] == '_' or import_module('zoo.' + it[:-3])",
        "try: import zoo.absent\nexcept Exception: import zoo.last",
    ],
)
def test_modules_are_found_as_python_finds_them(folder, scan):
    folder.write(
        {
            "zoo/__init__.py": f"import os, pkgutil\nfrom importlib import import_module\n{scan}\n",
            "zoo/registry.py": REGISTRY,
            "zoo/last.py": PLUG_IN,
            "train.py": f"{WORK}from zoo.registry import TABLE\nwork(TABLE['last']())\n",
        }
    )
    assert errors() == errors("train.py") == ["malformed-device"]


def test_a_script_may_be_run_from_a_package_above_it(folder):
    script = "from new import part\nimport job\njob.work(part.DEVICE)\n"
    files = {"job.py": WORK, "__init__.py": "", "new/__init__.py": "", "new/part.py": "DEVICE = 'gpu0'\n"}
    folder.write({f"det/{name}": text for name, text in {**files, "new/train.py": script}.items()})
    assert errors("det/new/train.py") == ["malformed-device"]


def test_a_script_needs_no_suffix(folder):
    folder.write({"job.py": WORK, "train": "#!/usr/bin/env python\nimport job\njob.work('gpu0')\n"})
    assert errors("train") == ["malformed-device"]


@pytest.mark.parametrize(
    "test",
    [
        "def test_it(): job.work('gpu0')",
        "import unittest\nclass Works(unittest.TestCase):\n    def test_it(self): job.work('gpu0')",
    ],
)
def test_the_tests_of_a_named_file_are_run(folder, test):
    folder.write({"job.py": WORK, "test_all.py": f"import job\n{test}\n"})
    assert errors("test_all.py") == ["malformed-device"]


COMMANDS = {
    "fire functions": """
import fire
def idle(): pass
def train(data, device="gpu0", steps=1): work(device)
fire.Fire({"idle": idle, "train": train})
""",
    "fire class": """
import fire
class Tool:
    def __init__(self, device="gpu0"): self.device = device
    def idle(self): pass
    def train(self, data): work(self.device)
fire.Fire(Tool)
""",
    "click": """
import click
@click.group()
@click.pass_context
def cli(context): context.ensure_object(dict)["prefix"] = ""
@cli.command()
def idle(): pass
@cli.command("train")
@click.argument("data")
@click.option("-d", "--device", default="gpu0", type=click.Choice(["cpu", "gpu0"]))
@click.pass_obj
def fit(shared, data, device): work(shared["prefix"] + device)
cli()
""",
    "typer": """
import typer
from typing import Annotated
app = typer.Typer()
@app.command()
def idle(): pass
@app.command()
def train(data: str, where: Annotated[str, typer.Option("--device")] = "gpu0", steps: int = typer.Option(1)):
    work(where * steps)
app()
""",
}


@pytest.mark.parametrize("library", COMMANDS)
@pytest.mark.parametrize(
    ("words", "fails"),
    [("", True), ("idle", False), ("train in.csv", True), ("train in.csv --device cpu", False)],
)
def test_commands(library, words, fails):
    found = support.errors(WORK + COMMANDS[library], "cpu=1", args=words.split(), as_library=False)
    assert found == ["malformed-device"] * fails


@pytest.mark.parametrize("probe", ["TPUClusterResolver()", "TPUClusterResolver.connect()"])
@pytest.mark.parametrize(("devices", "severity"), [("cpu=1", "error"), (None, "warning")])
def test_a_probe_for_a_tpu_raises_where_there_is_none(probe, devices, severity):
    program = f"{WORK}try: tf.distribute.cluster_resolver.{probe}\nexcept ValueError: work('gpu0')\n"
    assert [each.severity for each in support.check(program, devices, as_library=False).findings] == [
        severity
    ]


def test_a_catch_all_with_a_logger_of_its_own_hides_nothing():
    program = """
class Log:
    def print3(self, text):
        for word in ("at", "some", "length") * 5:
            with open("log.txt", "a") as file: file.write(word + text)
log = Log()
try: work("gpu0")
except Exception:
    import traceback
    text = traceback.format_exc()
    log.print3(text)
log.print3("Finished.")
"""
    assert support.errors(WORK + program, "cpu=1", as_library=False) == ["malformed-device"]


@pytest.mark.parametrize(("device", "is_finished"), [("'/cpu:%d' % tower", True), ("'/cpu:0'", False)])
def test_steps_are_renewed_only_while_the_graph_gains_scopes(monkeypatch, device, is_finished):
    monkeypatch.setattr("placelint.interpreter.state.limits.PROGRAM_STEPS", 1_500)
    tower = f"with tf.device({device}): [abs(each) for each in range(300)]\n"
    program = "import tensorflow as tf\n" + "".join(f"tower = {n}\nbuild()\n" for n in range(8))
    report = support.check(f"def build():\n    {tower}{program}", as_library=False)
    assert (not report.incomplete) is is_finished


@pytest.mark.parametrize(
    "prelude",
    [
        # A parser whose first pass takes the header.
        """
rows, has_header = [], False
for line in open("table.star"):
    if line.startswith("_"): has_header = True
    elif has_header: rows.append(line)
if len(rows) <= 0: exit()
work("gpu0")
""",
        # Wrappers from one decorator, with undecided conditions between them.
        """
import random
def layer(function):
    def wrapper(*arguments):
        if random.random() > 0.5: print()
        return function(*arguments)
    return wrapper
@layer
def inner(): work("gpu0")
@layer
def middle(): inner()
@layer
def outer(): middle()
outer()
""",
    ],
)
def test_the_program_is_followed_past(prelude):
    assert support.errors(WORK + prelude, "cpu=1", as_library=False) == ["malformed-device"]
