import os
import random
import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import mkdtemp

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cli.harness import CLEAN, CONFLICT, HEADER, IMPORTER, Folder, on_device
from placelint.analysis.jobs import Report
from placelint.api import Options, Workspace
from placelint.project.files import file_system as files
from placelint.project.index import mentions
from placelint.project.schedule import running

FOUND = [("train.py", 7, "resource-edge-conflict")]
HELPER = HEADER + "def build(device='/gpu0'):\n    with tf.device(device):\n        return tf.Variable(1.0)\n"
LAYOUTS = [None, 'DEVICE = "/gpu:0"', 'DEVICE = "/cpu:0"', "from inner import DEVICE", "DEVICE = (", b"\0"]
CONTENTS = {
    "app/train.py": [
        IMPORTER,
        CLEAN,
        "\n" + IMPORTER,
        IMPORTER.replace("DEVICE):", "DEVICE):  # placelint: ignore"),
    ],
    "app/layout.py": LAYOUTS,
    "app/layout/__init__.py": [None, None, *LAYOUTS],
    "layout.py": LAYOUTS,
    "inner.py": LAYOUTS[:3],
    "helper.py": [None, HELPER],
    "caller.py": [None, "build", "from helper import build\nbuild('/gpu:3')"],
    "requirements.txt": [None, "tensorflow==1.15"],
    "placelint.toml": ["", 'devices = "cpu=1"', 'ignore = ["missing-device"]', 'exclude = ["caller.py"]'],
}


def entries(folder):
    return [path for path in (folder.path.parent / "cache").rglob("*") if path.is_file()]


EDITS = st.sampled_from([(name, content) for name, contents in CONTENTS.items() for content in contents])
TARGETS = st.sampled_from([".", "app/train.py", None])  # None is the edited file.


@pytest.mark.parametrize("trusts_status", [False, True])  # As it does once a file is a few seconds old.
@settings(
    max_examples=5, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(steps=st.lists(st.tuples(EDITS, TARGETS), min_size=16, max_size=20))
def test_cached_and_fresh_results_agree_after_random_edits(folder, monkeypatch, trusts_status, steps):
    monkeypatch.chdir(mkdtemp(dir=folder.path))
    project, lasting = Folder(Path.cwd()), Workspace()
    if trusts_status:
        monkeypatch.setattr(files, "_SETTLED_NANOSECONDS", -(10**12))
    project.write({"app/train.py": IMPORTER, "layout.py": LAYOUTS[1], "placelint.toml": ""})
    for moment, ((name, content), target) in enumerate(steps):
        if content is None:
            Path(name).unlink(missing_ok=True)
        else:
            project.write({name: content})
            os.utime(name, (moment, moment))
        target = target or ("." if content is None else name)
        fresh = Workspace(Options(cache=False)).check(target)
        assert Workspace().check(target)[:7] == lasting.check(target)[:7] == fresh[:7]


@pytest.mark.parametrize("searches", [0, 1000])
def test_mentions_follow_edits(folder, monkeypatch, searches):
    monkeypatch.setattr(mentions, "_SEARCHES_BEFORE_INDEXING", searches)
    chance, words, texts = random.Random(0), ["go", "go_on", "gö", "ago", "x"], {}
    for _ in range(60):
        texts[f"{chance.randrange(4)}.py"] = chance.sample(words, chance.randrange(3))
        folder.write({name: ".".join(held) for name, held in texts.items()})
        index = Workspace()._open(["."], None)[0].mentions
        for word in chance.sample(words, 3):
            holding = {os.path.abspath(name) for name, held in texts.items() if word in held}
            assert set(index.holders(word)) <= holding
            assert len(set(index.holders(word))) == min(len(holding), 2)
        index.save()


def test_a_warm_run_imports_nothing_heavy(folder):
    folder.write({"train.py": IMPORTER, "layout.py": 'DEVICE = "/gpu:0"', "helper.py": HELPER})
    command = sys.executable, "-X", "importtime", "-m", "placelint", "check", "--devices", "gpu=1"
    cold, warm = folder.spawn(*command), folder.spawn(*command)
    assert (cold.status, cold.out) == (1, warm.out)
    for heavy in ("libcst", "placelint.interpreter", "importlib.metadata", "pickle"):
        assert heavy not in warm.err
    assert "libcst" in cold.err


def test_damaged_entries_are_misses(folder):
    assert folder.write({"train.py": CONFLICT}).found() == FOUND
    for damage in (
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"resource", b"resourcf"),
        lambda _: b"",
    ):
        for path in entries(folder):
            path.write_bytes(damage(path.read_bytes()))
        assert folder.found() == FOUND


def test_a_cache_that_came_with_a_repository_hides_nothing(folder, monkeypatch):
    folder.write({"train.py": CONFLICT})
    with monkeypatch.context() as forging:
        forging.setattr(running, "as_plain_data", lambda report: tuple(Report(judged_as=("2.22",))))
        folder.found("--cache-dir", ".cache")
    assert folder.found("--cache-dir", ".cache") == []
    os.rename(".cache", "../committed")
    shutil.copytree("../committed", ".cache")
    assert folder.found("--cache-dir", ".cache") == FOUND


def test_git_ignores_a_cache_in_the_project(folder):
    folder.write({"train.py": CONFLICT}).found("--cache-dir", ".cache")
    folder.spawn("git", "init")
    assert folder.spawn("git", "status", "--porcelain").out == "?? train.py\n"


@pytest.mark.parametrize("writes", [1, 4])
def test_a_kill_in_mid_write_leaves_a_usable_cache(folder, writes):
    script = f"""
        import os, signal
        from placelint.cli import main

        def replace(partial, path, real=os.replace, done=[]):
            done.append(path)
            if len(done) == {writes}:
                os.truncate(partial, os.path.getsize(partial) // 2)
                os.kill(os.getpid(), signal.SIGKILL)
            real(partial, path)

        os.replace = replace
        main(["check", "--jobs=1"])
    """
    folder.write({"train.py": CONFLICT, "../killed.py": script})
    assert folder.spawn(sys.executable, "../killed.py").status == -signal.SIGKILL
    assert folder.found() == folder.found() == FOUND


def test_options_are_part_of_the_key(folder):
    folder.write({"train.py": "import sys\n" + on_device("sys.argv[-1] + tf.__version__[0]")})
    for devices, kind, version, errors in (
        ("gpu=2", "/gpu:", "1.15", 0),
        ("gpu=1", "/gpu:", "1.15", 1),
        ("gpu=2", "/cpu:", "1.15", 1),
        ("gpu=2", "/gpu:", "2.22", 1),
    ):
        assert len(folder.found("--devices", devices, "--args", kind, "--tensorflow", version)) == errors


def test_a_cache_that_cannot_be_written_is_no_obstacle(folder):
    assert folder.write({"train.py": CONFLICT}).found("--cache-dir", "train.py/cache") == FOUND


def test_nothing_is_written_in_the_project_or_without_the_cache(folder):
    folder.write({"train.py": CONFLICT}).found("--no-cache")
    assert not entries(folder)
    folder.found()
    assert entries(folder)
    assert os.listdir() == ["train.py"]
    folder.write({"../cache/mine.txt": ""}).run("clean")
    assert [path.name for path in entries(folder)] == ["mine.txt"]


def test_concurrent_runs_agree(folder):
    folder.write({"train.py": CONFLICT})
    with ThreadPoolExecutor(3) as pool:
        outcomes = set(pool.map(lambda _: folder.spawn(sys.executable, "-m", "placelint", "check"), range(3)))
    assert [outcome.status for outcome in outcomes] == [1]
