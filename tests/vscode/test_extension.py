"""The packaged extension in a real VS Code. The tests share one window, which is slow to start."""

import json
import re
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest
from selenium.webdriver import Keys

from cli.harness import CONFLICT, HEADER, RUN, Folder, notebook, on_device
from placelint import __version__
from placelint.settings_files import SETTINGS_SUFFIXES
from vscode.workbench import workbench

EXTENSION = Path(__file__).parents[2] / "editors/vscode"
# It stands for Microsoft's, with the part of its API that placelint uses.
PYTHON_EXTENSION = {
    "package.json": json.dumps(
        {
            "name": "python",
            "publisher": "ms-python",
            "version": "0.0.1",
            "engines": {"vscode": "^1.91.0"},
            "main": "main.js",
            "activationEvents": ["onLanguage:python"],
            "capabilities": {"untrustedWorkspaces": {"supported": True}},
        }
    ),
    "main.js": """
        const { Uri } = require("vscode");
        exports.activate = () => {
          require("fs").writeFileSync(`${process.env.HOME}/activated`, "");
          const chosen = Uri.file(`${process.env.HOME}/conda/bin/python`);
          return { environments: {
            onDidChangeActiveEnvironmentPath: () => ({ dispose() {} }),
            getActiveEnvironmentPath: (folder) => folder.name,
            resolveEnvironment: async (name) => name === "lab"
              ? { environment: {}, executable: { uri: chosen } }
              : { executable: { uri: Uri.file("/usr/bin/python3") } },
          } };
        };
    """,
}
LAUNCHER = f'#!/bin/sh\necho "$0 $*" >> "$HOME/started"\nexec "{sys.executable}" -m placelint "$@"\n'
FILES = {
    "all.code-workspace": json.dumps({"folders": [{"path": name} for name in ("app", "lab", "bare")]}),
    "app/conflict.py": CONFLICT,
    "app/typo.py": on_device('"/gpu0"'),
    "app/placelint.toml": '[profiles]\nsmall = "cpu=1,gpu=1"\nnone = "cpu=1"\n',
    "app/.vscode/settings.json": '{"placelint.profiles": ["small"]}',
    "app/.venv/bin/placelint": LAUNCHER,
    "lab/third.py": on_device('"/gpu:2"'),
    "lab/cells.ipynb": notebook(HEADER, 'with tf.device("/gpu:5"):\n    tf.Variable(1.0, name="far")', RUN),
    "lab/.vscode/settings.json": '{"placelint.devices": "cpu=1,gpu=2"}',
    "bare/alone.py": "x = 1\n",
    "conda/bin/placelint": LAUNCHER,
    "conda/bin/python": "",
    "conda/lib/python3.10/site-packages/six.py": "",
}


def test_the_extension_keeps_step_with_the_command():
    assert json.loads((EXTENSION / "package.json").read_text())["version"] == __version__
    listed = re.search(r"\*\.\{(.*)\}", (EXTENSION / "src/client.ts").read_text())[1]
    assert tuple(f".{suffix}" for suffix in listed.split(",")) == SETTINGS_SUFFIXES


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = Folder(tmp_path_factory.mktemp("home")).write(FILES).path
    for launcher in home.glob("**/bin/placelint"):
        launcher.chmod(0o755)
    with zipfile.ZipFile(home / "python.vsix", "w") as package:
        for name, text in PYTHON_EXTENSION.items():
            package.writestr(f"extension/{name}", text)
    return home


@pytest.fixture(scope="module")
def untrusted(home):
    """The window, and what had been started before its workspace was trusted."""
    subprocess.run(["npm", "run", "vsix"], cwd=EXTENSION, check=True)
    extensions = [EXTENSION / "placelint.vsix", home / "python.vsix"]
    with workbench(home, home / "all.code-workspace", extensions) as window:
        window.open("conflict.py")
        window.until((home / "activated").exists, "the extensions that Python activates")
        time.sleep(2)
        yield window, started(home)


@pytest.fixture(scope="module")
def trusted(untrusted):
    window, _ = untrusted
    window.command("Workspaces: Manage Workspace Trust")
    window.click(".workspace-trust-editor .monaco-button", "Trust")
    window.find(".workspace-trust-editor", "You trust this workspace")
    window.command("View: Focus Problems")
    return window


@pytest.fixture
def window(trusted, tmp_path):
    yield trusted
    trusted.driver.save_screenshot(tmp_path / "last.png")
    trusted.type(Keys.ESCAPE)
    trusted.save_all()
    trusted.command("View: Close All Editors")


def started(home):
    log = home / "started"
    return log.read_text().replace(str(home), "~").splitlines() if log.exists() else []


@pytest.mark.browser
class TestInVSCode:
    def test_an_untrusted_workspace_starts_nothing(self, untrusted):
        assert untrusted[1] == []

    def test_findings_hints_and_hovers(self, window, home):
        window.open("conflict.py")
        assert "(on small)" in window.problem("resource-edge-conflict").text
        assert "~/app/.venv/bin/placelint server --profile=small" in started(home)
        window.problem("pins `b` to GPU:0")
        window.hint("cannot be placed")
        window.go_to(4, 5)
        window.command("Show or Focus Hover")
        window.find(".monaco-hover", "a (VarHandleOp)")

    def test_a_quick_fix(self, window):
        window.open("typo.py")
        window.problem("malformed-device")
        window.go_to(3, 18)
        window.control(".")
        window.find(".action-widget .monaco-list-row.focused", "/gpu:0")
        window.type(Keys.ENTER)
        window.find(".view-line", 'tf.device("/gpu:0")')
        window.until(lambda: "malformed-device" not in window.problems(), "the finding to go")

    def test_each_folder_has_its_own_environment_and_settings(self, window, home):
        window.open("third.py")
        window.problem("GPU:2")
        assert "~/conda/bin/placelint server --devices=cpu=1,gpu=2 --python=~/conda/bin/python" in started(
            home
        )
        (home / "lab/.vscode/settings.json").write_text('{"placelint.devices": "cpu=1,gpu=3"}')
        window.hint("GPU:2")
        assert "third.py" not in window.problems()

    def test_a_notebook(self, window):
        window.open("cells.ipynb")
        window.problem("GPU:5")
        squiggle = window.find(".notebook-editor .squiggly-error")
        cell = window.driver.execute_script(
            "return arguments[0].closest('.monaco-editor').innerText", squiggle
        )
        assert "/gpu:5" in cell and "import" not in cell
        window.command("placelint: Show Placement")
        window.page_shows("cells.ipynb:cell 2")

    def test_the_page_shows_unsaved_text_and_follows_saves_and_links(self, window):
        window.open("conflict.py")
        window.go_to(4, 35)
        window.type("_unsaved")
        window.command("placelint: Show Placement")
        window.page_shows("a_unsaved")
        window.type("_no_more")
        window.save_all()
        window.page_shows("a_unsaved_no_more")
        window.in_page("document.getElementById('to-variables').click()")
        window.until(lambda: window.in_page("return !document.getElementById('variables').hidden"))

    def test_a_missing_placelint_is_explained(self, window):
        window.open("alone.py")
        assert "placelint.path" in window.find(".notification-list-item", "placelint is not in").text
