"""Headless Neovim, set up as docs/editors.md says."""

import json
import os
import re
import shutil
import sysconfig
from pathlib import Path

import pytest

from cli.harness import CONFLICT

_HERE = Path(__file__).parent


@pytest.mark.skipif(shutil.which("nvim") is None, reason="needs Neovim")
def test_a_session_in_neovim(folder, tmp_path):
    setup = re.search(r"```lua\n(.*?)```", (_HERE.parents[1] / "docs/editors.md").read_text(), re.DOTALL)[1]
    text = CONFLICT.replace('tf.device("/gpu:0")', 'open("é😀"), tf.device("/gpu0")')
    folder.write({"main.py": text, "placelint.toml": 'devices = "cpu=1,gpu=1"\n', "init.lua": setup})
    homes = {f"XDG_{kind}_HOME": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    command = "nvim", "--headless", "-n", "-u", "init.lua", "-l", str(_HERE / "neovim.lua")
    outcome = folder.spawn(*command, PATH=path, **homes)
    assert outcome.status == 0, outcome.err
    seen = json.loads((folder.path / "seen.json").read_text())
    assert (seen["code"], seen["underlined"]) == ("malformed-device", ['tf.device("/gpu0")'])
    assert seen["fixed"] == 'with open("é😀"), tf.device("/gpu:0"):'
    assert "pins `b` to GPU:0" in seen["related"]
    assert seen["hints"][:3] == ["CPU:0"] * 3
    assert seen["hover"] == "**`b` (VarHandleOp) is placed on CPU:0**"
    assert "placelint.toml" in seen["reloaded"]
    assert (folder.path / "main.py").read_text() == text
