"""Blind spots, as each output shows them."""

import json
import shutil
from pathlib import Path

import pytest

import placelint
from cli.harness import CLEAN, HEADER, on_device

BLIND = "import tensorflow as tf, zoo\nmodel = zoo.build()\nmodel(tf.ones([1]))\n"
REASON = "`zoo.build` is not in the project, so the model that it makes was not checked."
HELPER = "import tensorflow as tf\ndef make(name):\n    with tf.device(name):\n        return tf.ones([1])\n"


def test_the_summary_never_says_only_no_findings(folder):
    outcome = folder.write({"train.py": BLIND}).run("check", "train.py")
    heading, spot, advice, verdict = outcome.out.splitlines()
    assert heading == "train.py: followed to its last eager op (train.py:3), 1 blind spot:"
    assert spot == f"  train.py:2  {REASON}"
    assert "--python .venv" in advice
    assert verdict.startswith("No findings in 1 file, but 1 blind spot.")
    assert outcome.status == 0


def test_json_is_the_same_from_the_cache(folder):
    report = folder.write({"train.py": BLIND}).report("train.py")
    (program,) = report["programs"]
    (spot,) = program["blind_spots"]
    assert list(spot) == ["path", "line", "reason", "help"]
    assert (spot["path"], spot["line"], spot["reason"]) == ("train.py", 2, REASON)
    assert program["followed"] == {"kind": "eager", "path": "train.py", "line": 3, "call": "tf.ones"}
    assert not program["needs_are_certain"]
    assert folder.report("train.py") == report


@pytest.mark.parametrize("form", ["concise", "github", "gitlab", "sarif"])
def test_every_format_shows_them(folder, form):
    assert REASON in folder.write({"train.py": BLIND}).run("check", "train.py", "--output-format", form).out


def test_the_summary_is_capped(folder):
    folder.write({f"p{number}.py": on_device("input()") for number in range(5)})
    brief = folder.run("check").out
    assert (brief.count("is unknown"), "--verbose lists 2 more blind spots." in brief) == (3, True)
    assert folder.run("check", "--verbose").out.count("so the ops under it") == 5


def test_they_fail_the_check_only_when_asked(folder):
    folder.write({"train.py": BLIND, "clean.py": CLEAN})
    assert folder.run("check", "train.py", "--error-on-warning").status == 0
    assert folder.run("check", "train.py", "--error-on-blind-spot").status == 1
    folder.write({"placelint.toml": "error-on-blind-spot = true"})
    assert [folder.run("check", name).status for name in ("train.py", "clean.py")] == [1, 0]


@pytest.mark.parametrize(
    ("comment", "left"), [("ignore[blind-spot]", 0), ("ignore-file[blind-spot]", 0), ("ignore", 1)]
)
def test_a_comment_silences_one(folder, comment, left):
    folder.write({"train.py": BLIND.replace("build()", f"build()  # placelint: {comment}")})
    result = placelint.check("train.py")
    assert len(result.blind_spots) == len(result.findings) == left  # A bare one is an `unused-ignore`.


def test_an_import_that_did_not_resolve_names_its_folder(folder):
    main = HEADER + "import nets\nnets.make('/cpu:0')\ntf.Session().run(tf.ones([1]))\n"
    folder.write({"train.py": main, "vendor/deep/nets.py": HELPER, "placelint.toml": ""})
    (spot,) = folder.report("train.py")["programs"][0]["blind_spots"]
    assert 'src = ["vendor/deep"]' in spot["help"]
    folder.write({"placelint.toml": 'src = ["vendor/deep"]'})
    assert not folder.report("train.py")["programs"][0]["blind_spots"]


def test_a_library_is_blind_until_a_program_settles_it(folder):
    folder.write({"helper.py": HELPER, "layers.py": "import tensorflow as tf\ndef f(x):\n    return x\n"})
    spots = folder.report("helper.py", "layers.py")["library_blind_spots"]
    assert [(spot["path"], spot["line"]) for spot in spots] == [("helper.py", 3), ("layers.py", 1)]
    folder.write({"train.py": HEADER + "import helper, layers\ntf.Session().run(helper.make('/cpu:0'))\n"})
    assert not placelint.check(["helper.py", "layers.py"]).blind_spots


def test_a_named_test_file_is_listed_as_a_program(folder):
    test = "def test_fit():\n    zoo.build().fit(tf.ones([1]) + 1)\n"
    report = folder.write({"test_net.py": "import tensorflow as tf, zoo\n" + test}).report("test_net.py")
    (program,) = report["programs"]
    assert (program["followed"]["line"], [spot["line"] for spot in program["blind_spots"]]) == (3, [3])
    assert not report["library_blind_spots"]


def test_a_named_program_that_reaches_no_tensorflow_is_not_clean(folder):
    main = "from Checkout.helper import make\nif __name__ == '__main__':\n    make('/cpu:0')\n"
    folder.write({"bin/run.py": main, "helper.py": HELPER, "placelint.toml": ""})
    assert [spot.path for spot in placelint.check("bin/run.py").blind_spots] == [
        str(folder.path / "bin/run.py")
    ]


def test_a_module_of_definitions_is_blind_only_when_it_is_named(folder):
    text = (
        "import sys, tensorflow as tf\nsys.path.append('..')\ndef run(x):\n    return tf.Session().run(x)\n"
    )
    folder.write({"nets.py": text})
    assert not placelint.check(".").blind_spots
    (spot,) = placelint.check("nets.py").blind_spots
    assert "--entry" in spot.help


def test_few_working_programs_have_one(tmp_path):
    blind = []
    for name in ("engine", "projects", "reports"):
        copy = shutil.copytree(Path(__file__).parents[1] / "cases" / name, tmp_path / name)
        for case in map(json.loads, (copy / "verdicts.jsonl").read_text().splitlines()):
            if case["verdict"] == "places":
                options = {key: case[key] for key in ("devices", "tensorflow")}
                result = placelint.check(copy / case["program"], isolated=True, cache=False, **options)
                blind.append(bool(result.blind_spots))
    assert sum(blind) <= len(blind) / 10
    assert blind
