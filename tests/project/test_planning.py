import os

import pytest

from cli.harness import CLEAN, CONFLICT, IMPORTER
from placelint.api import Options, Workspace
from placelint.project.schedule.loader import ProjectLoader
from placelint.project.schedule.planning import Planner
from placelint.source import HOLE

LIBRARY = (
    'import tensorflow as tf\ndef build():\n    with tf.device("/cpu:0"):\n        return tf.ones([1])\n'
)
GUARD = 'if __name__ == "__main__":\n    '


def opened(*paths, **options):
    return Workspace(Options(**options))._open(list(paths or ["."]), None)[0]


def planned(*paths):
    return {
        os.path.relpath(task.path): "program" * task.as_program + "library" * task.as_library
        for task in Planner(opened(*paths)).tasks()
    }


def test_only_what_bears_on_placement_is_run(folder):
    folder.write(
        {
            "pkg/__init__.py": "",
            "pkg/model.py": LIBRARY,
            "pkg/registered.py": "from . import model\nregister(model)\n",
            "pkg/user.py": "from pkg import registered\nNAMES = list(registered.NAMES)\n",
            "pkg/model_test.py": f"import tensorflow as tf\nfrom pkg import model\n{GUARD}tf.test.main()\n",
            "pkg/script.py": "from pkg.model import build\nbuild()\n",
            "train.py": f"from pkg import user\n{GUARD}user.go()\n",
            "plot.py": f"import torch\n{GUARD}torch.ones(1).to(device)\n",
            "fit.py": "import keras\nmodel = keras.Sequential()\nmodel.compile()\n",
        }
    )
    assert planned() == {
        "pkg/model.py": "library",
        "pkg/script.py": "program",
        "train.py": "program",
        "fit.py": "program",
    }
    assert planned("pkg/model.py") == {
        "pkg/model.py": "library",
        "pkg/script.py": "program",
        "train.py": "program",
    }
    assert planned("plot.py") == {}


@pytest.mark.parametrize(
    "statement",
    [
        "import lib.layout",
        "from lib import layout",
        "from lib import (\n    other,\n    layout as l,\n)",
        "from lib.layout import *",
        "import os, \\\n    lib.layout",
        "if True: from lib.layout import DEVICE",
        "def late():\n    from lib import layout",
        "import importlib\nimportlib.import_module('lib.layout')",
        "import sys\nsys.path.append('lib')\nimport layout",
        "from lib import relay",
    ],
)
@pytest.mark.parametrize("cache", [(), ("--no-cache",)])
def test_a_changed_helper_rechecks_the_programs_that_import_it(folder, statement, cache):
    folder.write(
        {
            "lib/layout.py": "DEVICE = 1\n",
            "lib/relay.py": "from . import layout\n",
            "lib/other.py": "",
            "run/main.py": f"{statement}\n{CLEAN}",
            "run/unrelated.py": f"'import lib.layout'\n{CLEAN}",
        }
    )
    assert [program["path"] for program in folder.report("lib/layout.py", *cache)["programs"]] == [
        "run/main.py"
    ]


@pytest.mark.parametrize("place", ["app/layout.py", "layout.py", "src/layout.py", "extra/layout/__init__.py"])
def test_imports_are_found_in_every_root(folder, place):
    folder.write({"placelint.toml": 'src = ["extra"]', "extra/keep.py": "", "app/train.py": IMPORTER})
    folder.write({place: 'DEVICE = "/gpu:0"\n'})
    assert (
        folder.found(place) == folder.found("app/train.py") == [("app/train.py", 7, "resource-edge-conflict")]
    )


@pytest.mark.parametrize(
    ("others", "is_found"),
    [
        (["tools/setup.py"], True),
        (["tools/pyproject.toml"], True),
        (["tools/other.py"], False),
        (["tools/setup.py", "rival/setup.py", "rival/layout.py"], False),
    ],
)
def test_imports_are_found_in_a_folder_that_is_there_to_be_installed(folder, others, is_found):
    folder.write({"placelint.toml": "", "app/train.py": IMPORTER, "tools/layout.py": 'DEVICE = "/gpu:0"\n'})
    folder.write(dict.fromkeys(others, ""))
    assert folder.found("app/train.py") == [("app/train.py", 7, "resource-edge-conflict")] * is_found


def loader_for(path):
    project = opened(path)
    return ProjectLoader(project, Planner(project).single_task(os.path.abspath(path)))


def test_modules_resolve_as_in_python(folder):
    names = [
        "app/main",
        "app/util",
        "util",
        "both",
        "both/__init__",
        "space/deep/one",
        "src/space/two",
        "random",
    ]
    folder.write({f"{name}.py": "" for name in [*names, "tensorflow/notes"]}).write({"data/a.csv": ""})
    find = loader_for("app/main.py").find
    assert find("util").unit.source.shown == "app/util.py"
    assert find("both").is_package
    assert find("space") == find("space.deep") == (None, True)
    assert find("space.deep.one")
    assert find("space.two")
    assert not any(map(find, ["data", "tensorflow", "random", "Util", "util.x", "", "..", "app/main"]))


def test_a_path_change_stays_inside_the_project(folder):
    folder.write({"app/main.py": "", "vendor/lib/inside.py": "", "../elsewhere/outside.py": ""})
    loader = loader_for("app/main.py")
    for text in ("../../elsewhere", str(folder.path.parent / "elsewhere"), "\0"):
        loader.add_path(text)
    assert not loader.find("outside")
    assert not loader.find("inside")
    loader.add_path(f"{HOLE}/vendor/lib")
    assert loader.find("inside")


def test_default_exclusions_and_links(folder):
    hidden = [".venv/a.py", "env/lib/a.py", "node_modules/a.py", "build/a.py", "ignored/a.py", "._a.py"]
    folder.write(dict.fromkeys([*hidden, "a b/ünï.py", "pkg/build/a.py"], ""))
    folder.write({"env/pyvenv.cfg": "", ".gitignore": b"\xef\xbb\xbfignored/\r\n"})
    os.symlink("..", "pkg/loop")
    os.symlink("a b/ünï.py", "twin.py")
    assert list(map(os.path.relpath, opened().named)) == ["a b/ünï.py", "pkg/build/a.py"]
    assert list(map(os.path.relpath, opened("ignored").named)) == ["ignored/a.py"]
    assert opened("build/a.py").named
    assert not opened("build/a.py", force_exclude=True).named


def test_a_nested_project_keeps_its_own_settings(folder):
    folder.write({"a.py": CONFLICT, "inner/a.py": CONFLICT, "placelint.toml": ""})
    folder.write({"inner/pyproject.toml": '[tool.placelint]\nignore = ["resource-edge-conflict"]'})
    assert folder.found() == [("a.py", 7, "resource-edge-conflict")]
    assert folder.report()["coverage"]["scopes"] == 4


def test_a_program_runs_however_many_files_it_imports(folder):
    parts = {f"part_{number}.py": "" for number in range(90)}
    imports = "".join(f"import {name.removesuffix('.py')}\n" for name in parts)
    folder.write({**parts, "model.py": LIBRARY, "train.py": f"{imports}import model\n{GUARD}model.build()\n"})
    assert planned("train.py") == {"train.py": "program"}
    assert planned() == planned("model.py") == {"model.py": "library", "train.py": "program"}
