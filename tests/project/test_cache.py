import os
import random
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from cli.harness import CLEAN, CONFLICT, HEADER, IMPORTER
from placelint.api import Options, Workspace
from placelint.project import files, mentions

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


@pytest.mark.parametrize("seed", range(4))
def test_cached_and_fresh_results_agree_after_random_edits(folder, monkeypatch, seed):
    chance, lasting = random.Random(seed), Workspace()
    if seed % 2:  # Trusts each file's status, as it does once a file is a few seconds old.
        monkeypatch.setattr(files, "_SETTLED_NANOSECONDS", -(10**12))
    folder.write({"app/train.py": IMPORTER, "placelint.toml": ""})
    for step in range(40):
        name = chance.choice(list(CONTENTS))
        content = chance.choice(CONTENTS[name])
        if content is None:
            (folder.path / name).unlink(missing_ok=True)
        else:
            folder.write({name: content})
            os.utime(name, (step, step))
        target = chance.choice([".", ".", "app/train.py", name if content is not None else "."])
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
    for heavy in ("libcst", "networkx", "placelint.interpreter", "importlib.metadata", "pickle"):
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
