"""Finding an environment's packages as text, and following those that use TensorFlow."""

import os

import pytest

from placelint.api import Options, Workspace
from placelint.project.errors import UsageError
from placelint.project.files.python_environment import open_environment

SITE = ".venv/lib/python3.11/site-packages"
LIBRARY = """import tensorflow as tf

def on(device):
    with tf.device(device):
        return tf.ones([2]) * 2
"""
PROGRAM = """import tensorflow as tf
import towers
tf.config.set_soft_device_placement(False)
towers.on("/gpu:3")
"""


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def lint(root, files=None, **options):
    write(root, {"placelint.toml": "", "main.py": PROGRAM, **files} if files else {})
    options = Options(devices="cpu=1,gpu=1", tensorflow="2.22", cache_dir=str(root / ".cache"), **options)
    result = Workspace(options).check(root / "main.py")
    assert not result.failures
    return result


def places(result):
    spans = (span for each in result.findings for span in (each.span, *each.related, *each.chain))
    return {(os.path.basename(span.path), span.line) for span in spans}


@pytest.mark.parametrize(
    ("site", "given"),
    [
        ("lib/python3.12/site-packages", ""),
        ("lib64/python3.9/site-packages", "bin/python"),
        ("Lib/site-packages", "Scripts/python.exe"),
        ("Lib/site-packages", "python.exe"),
        ("target", "target"),
    ],
)
def test_layouts_and_versions(tmp_path, site, given):
    metadata = {f"{site}/tensorflow_cpu-2.15.1.dist-info/METADATA": "Name: tensorflow-cpu\nVersion: 2.15.1\n"}
    write(tmp_path, {**metadata, "bin/python": "", "Scripts/python.exe": "", "python.exe": ""})
    environment = open_environment(str(tmp_path / given))
    assert environment.site_folders == (os.path.realpath(tmp_path / site),)
    assert (environment.version_of("TensorFlow-CPU"), environment.version_of("tensorflow")) == (
        "2.15.1",
        None,
    )


@pytest.mark.parametrize("given", ["absent", "."])
def test_what_is_no_environment_is_named(tmp_path, given):
    with pytest.raises(UsageError, match="Python environment"):
        open_environment(str(tmp_path / given))


def test_a_failure_is_reported_at_the_users_line(tmp_path):
    result = lint(tmp_path, {f"{SITE}/towers/__init__.py": LIBRARY})
    assert [each.rule for each in result.errors] == ["missing-device"]
    assert ("main.py", 4) in places(result)
    assert {name for name, _ in places(result)} == {"main.py"}


def test_the_key_and_the_option(tmp_path):
    files = {"env/Lib/site-packages/towers.py": LIBRARY}
    assert not lint(tmp_path, files).errors
    assert lint(tmp_path, files, python=str(tmp_path / "env")).errors
    assert lint(tmp_path, {"placelint.toml": 'python = "env"'}).errors


@pytest.mark.parametrize("is_hook", [False, True])
def test_editable_installs(tmp_path, is_hook):
    write(tmp_path, {"elsewhere/towers/__init__.py": LIBRARY})
    folder = tmp_path / "elsewhere"
    hook = {
        f"{SITE}/__editable___towers_finder.py": f"MAPPING: dict = {{'towers': {str(folder / 'towers')!r}}}\n"
    }
    listed = {f"{SITE}/towers.pth": f"# a comment\nimport os; os.abort()\n{folder}\n"}
    assert lint(tmp_path / "project", hook if is_hook else listed).errors


def test_the_cache_follows_the_package(tmp_path):
    path = f"{SITE}/towers.py"
    assert not lint(tmp_path, {f"{SITE}/other.py": ""}).errors
    write(tmp_path, {path: LIBRARY})
    assert lint(tmp_path).errors
    write(tmp_path, {path: LIBRARY.replace("device(device)", "device('/cpu:0')")})
    assert not lint(tmp_path).errors


@pytest.mark.parametrize("name", ["towers", "sklearn"])
def test_unrelated_and_described_packages_are_not_read(tmp_path, name):
    text = ("import tensorflow\n" if name == "sklearn" else "") + "def on(device):\n    return '/gpu0'\n"
    main = f"import tensorflow as tf, {name}\nwith tf.device({name}.on(0)):\n    tf.ones([1])\n"
    assert not lint(tmp_path, {f"{SITE}/{name}.py": text, "main.py": main}).errors


def test_a_librarys_own_ops_get_no_warnings(tmp_path):
    main = "import towers\ntowers.on('/gpu:3')\n"
    result = lint(tmp_path, {f"{SITE}/towers.py": LIBRARY, "main.py": main}, select=["ALL"])
    assert len(result.programs) == 1
    assert not result.findings


@pytest.mark.parametrize(
    "body",
    [
        "print 'old'\n",
        "def on(device):\n    on(device)\n    on(device)\n",
        "def on(device):\n    raise ValueError\n",
    ],
)
def test_a_library_that_cannot_be_followed_is_a_blind_spot(tmp_path, body):
    result = lint(tmp_path, {f"{SITE}/towers.py": "import tensorflow\n" + body})
    spots = [spot for spot in result.blind_spots if "installed package `towers`" in spot.reason]
    assert {(os.path.basename(spot.path), spot.line) for spot in spots} == {("main.py", 4)}
    assert not result.coverage.incomplete


def test_a_librarys_own_check_does_not_hide_the_rest(tmp_path):
    library = "import tensorflow\ndef on(device):\n    raise ValueError\n"
    assert lint(
        tmp_path, {f"{SITE}/towers.py": library, "main.py": PROGRAM + "tf.device('gpu0').__enter__()"}
    ).errors
    handled = "import towers, tensorflow as tf\ntry: towers.on(0)\nexcept ValueError: tf.ones([1])"
    assert not lint(tmp_path, {"main.py": handled}).blind_spots
