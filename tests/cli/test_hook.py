"""The hook's pattern and command, and the documented code-scanning job, without pre-commit or GitHub."""

import json
import re
import shlex
from pathlib import Path

import pytest
import yaml

from cli.harness import CLEAN, CONFLICT
from placelint.project.config.config_file import CONFIG_NAMES
from placelint.project.versions.dependency_files import LOCK_FILES
from placelint.settings_files import SETTINGS_SUFFIXES

REPOSITORY = Path(__file__).parents[2]
(HOOK,) = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
PROJECT = {".git/HEAD": "", "app/train.py": CONFLICT, "app/other.py": CLEAN}
FOUND = [("app/train.py", 7, "resource-edge-conflict")]


def hook_finds(folder, name):
    assert re.search(HOOK["files"], name)
    return folder.found(*shlex.split(HOOK["entry"])[2:], name)


@pytest.mark.parametrize(
    "name",
    [
        *("requirements/base.txt", "deps/gpu.in", "deps/requirements.txt", "Requirements.TXT", "setup.py"),
        *("Pipfile", "conda-gpu.yml", ".gitignore", ".env.local", "conf/flags", "conf/flags.txt"),
        *CONFIG_NAMES,
        *LOCK_FILES,
    ],
)
def test_a_file_that_can_change_any_verdict_checks_the_project(folder, name):
    assert hook_finds(folder.write({**PROJECT, name: ""}), name) == FOUND


def test_the_pattern_has_every_settings_suffix_and_spares_prose():
    assert all(re.search(HOOK["files"], f"conf/a{suffix.upper()}") for suffix in SETTINGS_SUFFIXES)
    assert not any(re.search(HOOK["files"], name) for name in ("README.md", "docs/a.png", "a.d/b.rst"))


def test_code_stands_for_itself(folder):
    folder.write({**PROJECT, "bin/run": f"#!/usr/bin/env python3\n{CONFLICT}"})
    assert hook_finds(folder, "app/other.py") == []
    assert hook_finds(folder, "bin/run") == [("bin/run", 8, "resource-edge-conflict")]


def test_a_file_that_is_not_python_is_not_parsed(folder):
    folder.write({"Makefile": "all:\n\t$(CC) a.c\n", "a.py": CLEAN})
    assert folder.report("--changed", "Makefile")["coverage"]["incomplete"] == []


@pytest.mark.parametrize("name", ["app/gone.py", "gone/placelint.toml", "gone/requirements.txt"])
def test_a_deleted_file_checks_the_project(folder, name):
    assert hook_finds(folder.write(PROJECT), name) == FOUND


def test_the_documented_code_scanning_job_reaches_its_upload(folder):
    page = (REPOSITORY / "docs/usage.md").read_text()
    workflow = yaml.safe_load(re.search(r"### GitHub code scanning\n+```yaml(.*?)```", page, re.DOTALL)[1])
    *_, check, upload = workflow["jobs"]["placelint"]["steps"]
    assert folder.write(PROJECT).run(*shlex.split(check["run"])[1:]).status == 0
    log = json.loads((folder.path / upload["with"]["sarif_file"]).read_text())
    assert [result["level"] for result in log["runs"][0]["results"]] == ["error"]
