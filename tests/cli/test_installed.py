"""placelint as users install it. The tests that download packages run with the live ones."""

import shutil
import sys
from pathlib import Path

import pytest

from cli.harness import CLEAN, CONFLICT, IMPORTER, on_device

REPOSITORY = Path(__file__).parents[2]
GIT = ("git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false")
PRE_COMMIT = (sys.executable, "-m", "pre_commit")
PLUGIN = {
    "pyproject.toml": """
        [project]
        name = "house-rules"
        version = "1"
        entry-points."placelint.rules".house = "house_rules"
    """,
    "house_rules.py": '''
        """A scope names a CPU."""

        from placelint.messages.diagnoses import Diagnosis, Label
        from placelint.rule import Rule


        class NoCpu(Rule):
            name = "no-cpu"

            def check(self, trace):
                for use in trace.scopes:
                    if use.kind == "device" and use.scope and "cpu" in use.scope.shown.lower():
                        yield Diagnosis("this scope names a CPU", Label(use.stack.site))
    ''',
}


def succeeds(outcome):
    assert outcome.status == 0, outcome.out + outcome.err
    return outcome


@pytest.fixture
def source(folder):
    """A copy of what is packaged, as it is in the working tree."""
    copy = folder.path.parent / "source"
    for name in ("linter", "rules"):
        shutil.copytree(REPOSITORY / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".pre-commit-hooks.yaml"):
        shutil.copy(REPOSITORY / name, copy)
    return copy


@pytest.fixture
def revision(folder, source):
    """Makes the copy a repository, and gives its one commit."""
    for command in (["init"], ["add", "."], ["commit", "-m", "Copy"]):
        succeeds(folder.spawn(*GIT, "-C", source, *command))
    return folder.spawn(*GIT, "-C", source, "rev-parse", "HEAD").out.strip()


def test_a_rule_on_the_path_is_loaded_and_its_edits_are_seen(folder):
    site = folder.path.parent / "site"
    metadata = {
        "../site/house-1.dist-info/METADATA": "Name: house\nVersion: 1\n",
        "../site/house-1.dist-info/entry_points.txt": "[placelint.rules]\nhouse = house_rules\n",
    }

    def check(rule):
        folder.write({"a.py": CLEAN, "../site/house_rules.py": rule, **metadata})
        return folder.spawn(sys.executable, "-B", "-m", "placelint", "check", PYTHONPATH=str(site))

    assert check(PLUGIN["house_rules.py"]).out.count("warning[no-cpu]") == 2
    assert "warning[no-cpu]" not in succeeds(check(PLUGIN["house_rules.py"].replace('"cpu"', '"tpu"'))).out
    broken = check("import absent")
    assert broken.status == 2
    assert "cannot load the rules of `house`" in broken.err


@pytest.mark.live
def test_the_wheel_and_a_plugin_work_outside_the_checkout(folder, source):
    programs = folder.path.parent / "venv" / "bin"
    pip, placelint = (programs / "python", "-m", "pip", "--quiet"), programs / "placelint"
    succeeds(folder.spawn(sys.executable, "-m", "venv", programs.parent))
    succeeds(folder.spawn(*pip, "wheel", "--no-deps", "--wheel-dir", "../wheels", source))
    (wheel,) = folder.path.parent.glob("wheels/*.whl")
    assert wheel.stat().st_size < 5_000_000
    succeeds(folder.spawn(*pip, "install", wheel))
    shutil.rmtree(source)
    folder.write({"bad.py": CONFLICT, "good.py": CLEAN})
    assert "VarHandleOp" in succeeds(folder.spawn(placelint, "place", "good.py")).out
    for version in ("1.15", "2.22"):
        succeeds(folder.spawn(placelint, "check", "good.py", "--tensorflow", version))
    assert "error[resource-edge-conflict]" in folder.spawn(placelint, "check").out

    folder.write({f"../plugin/{name}": text for name, text in PLUGIN.items()})
    succeeds(folder.spawn(*pip, "install", "../plugin"))
    assert "warning[no-cpu]" in succeeds(folder.spawn(placelint, "check", "good.py")).out
    assert "A scope names a CPU." in folder.spawn(placelint, "rule", "no-cpu").out
    succeeds(folder.spawn(*pip, "uninstall", "--yes", "house-rules"))
    assert "no-cpu" not in succeeds(folder.spawn(placelint, "check", "good.py")).out


@pytest.mark.live
def test_it_installs_from_a_git_url(folder, source, revision):
    programs = folder.path.parent / "venv" / "bin"
    succeeds(folder.spawn(sys.executable, "-m", "venv", programs.parent))
    succeeds(folder.spawn(programs / "pip", "--quiet", "install", f"git+{source.as_uri()}@{revision}"))
    shutil.rmtree(source)
    assert "tensorflow" not in folder.spawn(programs / "pip", "freeze").out.lower()
    outcome = folder.write({"bad.py": CONFLICT}).spawn(programs / "placelint", "check")
    assert (outcome.status, outcome.out.count("error[resource-edge-conflict]")) == (1, 1)


@pytest.mark.live
def test_the_hook_stops_real_commits(folder, source, revision, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT_HOME", str(folder.path.parent / "pre-commit"))
    hooks = f"repos: [{{repo: '{source}', rev: '{revision}', hooks: [{{id: placelint}}]}}]"
    succeeds(folder.spawn(*GIT, "init"))
    succeeds(folder.spawn(*PRE_COMMIT, "install"))

    def commit(files):
        folder.write(files).spawn(*GIT, "add", ".")
        return folder.spawn(*GIT, "commit", "-m", "Change")

    safe = {"train.py": IMPORTER, "layout.py": 'DEVICE = "/cpu:0"', "big.py": on_device('"/gpu:1"')}
    succeeds(commit({".pre-commit-config.yaml": hooks, **safe}))
    stopped = commit({"layout.py": 'DEVICE = "/gpu:0"'})
    tried = folder.spawn(*PRE_COMMIT, "try-repo", source)
    for outcome in (stopped, tried):
        assert outcome.status == 1
        assert 'with tf.device("/cpu:0"):' in outcome.out + outcome.err
        assert "with tf.device(DEVICE):" in outcome.out + outcome.err
    assert "error[missing-device]" in commit({**safe, "placelint.toml": 'devices = "gpu=1"'}).err
    succeeds(commit({"placelint.toml": 'devices = "gpu=2"'}))
