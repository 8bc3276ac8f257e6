"""What was written against 0.1.0, or by it, still works. Additions are allowed.

The release itself wrote what is in `0.1.0/`, but for the programs and their configuration. Never update it.
"""

import json
import re
import shutil
import sys
import tomllib
from pathlib import Path

import pytest

import placelint
from cli.harness import CLEAN, CONFLICT
from placelint.project.config.options import OptionKeywords
from released import surface

RELEASE = Path(__file__).with_name("0.1.0")
INTERFACE = json.loads((RELEASE / "interface.json").read_text())


@pytest.fixture
def project(folder):
    shutil.copytree(RELEASE / "project", folder.path, dirs_exist_ok=True)
    return folder


def takes_the_calls_of(old, new):
    """Whether every call that fitted the old parameters fits the new ones."""
    for index, parameter in enumerate(old):
        candidates = new if parameter.startswith("*") else new[index : index + 1]
        if not {parameter, parameter + "="} & set(candidates):
            return False
    return all(each in old or each.endswith("=") or each.startswith(("**", "*...")) for each in new)


@pytest.mark.parametrize(
    ("new", "fits"),
    [
        ("a b= *c=", True),
        ("a= b= d= *e= *c=", True),
        ("a b *c=", False),
        ("a d= b= *c=", False),
        ("a b= *c= *d", False),
        ("a b=", False),
    ],
)
def test_only_additions_count_as_compatible(new, fits):
    assert takes_the_calls_of(["a", "b=", "*c="], new.split()) == fits


def test_names_fields_and_signatures():
    today = surface.python_names()
    assert not INTERFACE["python"].keys() - today.keys()
    changed = {
        name: today[name]
        for name, old in INTERFACE["python"].items()
        if (old is None) != (today[name] is None)
        or (old and not takes_the_calls_of(old.split(), today[name]))
    }
    assert not changed


def test_the_keywords_are_the_fields_of_options():
    assert list(OptionKeywords.__annotations__) == list(placelint.Options._fields)


def test_commands_and_flags(project):
    assert not set(INTERFACE["command line"]) - set(surface.command_line())
    for command in surface.COMMANDS:
        assert project.run(command, "--help").status == 0
    assert project.run("--version").out.startswith("placelint ")


def test_rule_names_and_severities():
    assert not set(INTERFACE["rules"]) - set(surface.rules())


def fields(value, where=""):
    if isinstance(value, dict):
        return {each for key in value for each in fields(value[key], f"{where}.{key}")} | {where}
    if isinstance(value, list):
        return {each for item in value for each in fields(item, f"{where}[]")} | {where}
    return {f"{where}: {type(value).__name__}"}


@pytest.mark.parametrize("command", ["check --isolated -v accepted.py broken.py", "place clean.py"])
def test_json_fields(project, command):
    name, *arguments = command.split()
    today = project.write({"broken.py": "def ("}).run(name, "--output-format", "json", *arguments).json
    released = json.loads((RELEASE / f"{name}.json").read_text())
    assert today["version"] == released["version"]
    assert not fields(released) - fields(today)


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("clean.py", 0),
        ("conflict.py", 1),
        ("conflict.py --exit-zero", 0),
        ("broken.py", 0),
        ("broken.py --error-on-warning", 1),
        ("absent.py", 2),
        ("clean.py --no-such-flag", 2),
        ("clean.py --config broken.py", 2),
    ],
)
def test_exit_codes(folder, arguments, status):
    folder.write({"clean.py": CLEAN, "conflict.py": CONFLICT, "broken.py": "def ("})
    assert folder.run("check", *arguments.split()).status == status


def test_its_configuration_baseline_and_ignore_comments(project):
    result = placelint.check(".")
    assert (result.findings, result.baselined, result.ignored) == ((), 1, 2)
    assert [finding.rule for finding in placelint.check(".", baseline="").errors] == [
        "resource-edge-conflict"
    ]


def test_its_dump_is_recognised_and_replaced(project):
    root = Path(shutil.copytree(RELEASE / "dump", project.path / "dump"))
    [earlier] = root.glob("*/*")
    assert project.run("dump", "clean.py", "--dump-root", "dump").status == 0
    assert [path.parent for path in root.glob("*/*")] == [earlier.parent]
    assert not earlier.exists()


def test_the_manuals_rule_works_through_its_entry_point(folder):
    manual = (Path(__file__).parents[2] / "docs/api.md").read_text(encoding="utf-8")
    section = manual.partition("## Adding a rule from another package")[2]
    rule, table = (re.search(rf"```{kind}\n(.*?)```", section, re.DOTALL)[1] for kind in ("python", "toml"))
    [(group, points)] = tomllib.loads(table)["project"]["entry-points"].items()
    [(name, module)] = points.items()
    folder.write(
        {
            "a.py": CLEAN,
            f"../site/{module}.py": rule,
            "../site/house-1.dist-info/METADATA": "Name: house\nVersion: 1\n",
            "../site/house-1.dist-info/entry_points.txt": f"[{group}]\n{name} = {module}\n",
        }
    )
    command = sys.executable, "-m", "placelint", "check", "--output-format", "json"
    findings = folder.spawn(*command, PYTHONPATH=str(folder.path.parent / "site")).json["findings"]
    assert [(each["rule"], each["line"]) for each in findings] == [("no-cpu", 3), ("no-cpu", 5)]


@pytest.mark.parametrize(
    ("command", "formats"),
    [("check", "text full concise json github gitlab sarif"), ("place", "text json html")],
)
def test_output_formats(project, command, formats):
    for name in formats.split():
        assert project.run(command, "clean.py", "--output-format", name).status == 0
