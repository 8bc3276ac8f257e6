"""What a proof lets through, and how fixes are reported."""

import json
from pathlib import Path

import pytest

from cli.harness import CONFLICT, HEADER, RUN, on_device
from placelint import Options, Workspace
from placelint.editing import making
from placelint.messages.diagnoses import Diagnosis, Label, finding_from
from placelint.source import Site, Source
from tools.fixes.advice import ADVICE, followed
from tools.fixes.fixing import failing_cases, fix_case

COUNTER = (
    "import tensorflow as tf\nsteps = tf.Variable(0)\n@tf.function(jit_compile=True)\n"
    "def count():\n    steps.assign_add(1)\ncount()\n"
)
ONE_GPU, TWO_GPUS = "--devices=cpu=1,gpu=1", "--devices=cpu=1,gpu=2"


def titles(folder, *arguments):
    findings = folder.report("--show-fixes", *arguments)["findings"]
    return [[(fix["applicability"], fix["message"]) for fix in each["fixes"]] for each in findings]


def test_a_plain_check_makes_no_edit(folder, monkeypatch):
    monkeypatch.setattr(making, "_ways", lambda *_: pytest.fail("an edit was made"))
    assert [each["fixes"] for each in folder.write({"a.py": CONFLICT}).report()["findings"]] == [None]


def test_an_unsafe_fix_waits_for_its_flag_and_comes_before_a_last_resort(folder):
    folder.write({"a.py": COUNTER})
    assert titles(folder, ONE_GPU) == [[("unsafe", "Make `steps` int64")]]
    outcome = folder.run("check", ONE_GPU, "--fix")
    assert (outcome.status, outcome.err) == (1, "--unsafe-fixes would fix 1 finding.\n")
    assert (folder.path / "a.py").read_text() == COUNTER
    assert folder.run("check", ONE_GPU, "--fix", "--unsafe-fixes").status == 0
    assert (folder.path / "a.py").read_text() == COUNTER.replace("(0)", "(0, dtype=tf.int64)")


def test_xla_is_turned_off_when_nothing_else_works(folder):
    folder.write({"a.py": f"{COUNTER}steps + tf.constant(1)\n"})
    assert titles(folder, ONE_GPU) == [[("unsafe", "Turn XLA off")]]


def test_a_fix_must_hold_under_a_profile_that_the_command_leaves_out(folder):
    folder.write({"a.py": on_device('"/gpu:2"')})
    assert titles(folder, TWO_GPUS) == [[("safe", 'Write "/gpu:1" for "/gpu:2"')]]
    profiles = '[profiles.big]\ndevices = "cpu=1,gpu=2"\n[profiles.small]\ndevices = "cpu=1,gpu=1"\n'
    folder.write({"placelint.toml": profiles})
    assert titles(folder, "--profile=big") == [[("safe", 'Write "/gpu:0" for "/gpu:2"')]]


def test_a_strategy_is_not_given_one_device_twice(folder):
    strategy = 'tf.distribute.MirroredStrategy(["GPU:1", "GPU:2"])'
    text = f"import tensorflow as tf\nwith {strategy}.scope():\n    tf.Variable(1.0)\n"
    folder.write({"a.py": text.replace("with", "tf.config.set_soft_device_placement(False)\nwith")})
    assert titles(folder, TWO_GPUS) == [[("safe", 'Write "GPU:0" for "GPU:2"')]]


@pytest.mark.parametrize("hiding", [[], ["--select=missing-device"]])
def test_a_fix_may_not_bring_a_finding_even_one_that_would_be_hidden(folder, hiding):
    program = on_device('"/gpu:2"').replace("[1.0]", "1") + "# placelint: ignore-file[no-kernel]\n"
    assert titles(folder.write({"a.py": program}), TWO_GPUS, "--ignore=unused-ignore", *hiding) == [[]]


def test_a_fix_may_not_bring_a_blind_spot(folder):
    program = on_device("NAME").replace(HEADER, f'{HEADER}NAME = "/gpu:2"\n')
    assert titles(folder.write({"a.py": program}), TWO_GPUS) != [[]]
    unseen = "    import zoo\n    with tf.device(zoo.pick()):\n        tf.ones([1])\n"
    blinded = f'{program}if NAME == "/gpu:1":\n{unseen}{RUN}'
    assert titles(folder.write({"a.py": blinded}), TWO_GPUS) == [[("safe", 'Write "/gpu:0" for "/gpu:2"')]]


def test_a_fix_may_not_break_another_program_that_imports_the_file(folder):
    user = on_device("NAME").replace(HEADER, f"{HEADER}from layout import NAME\n")
    folder.write(
        {"layout.py": 'NAME = "/gpu:2"\n', "a.py": user, "placelint.toml": 'devices = "cpu=1,gpu=2"\n'}
    )
    assert titles(folder, "a.py") != [[]]
    other = user.replace("device(NAME)", 'device("/cpu:0" if NAME == "/gpu:2" else "/job:none")')
    assert titles(folder.write({"b.py": other}), "a.py") == [[]]


def test_an_excluded_file_is_not_edited(folder):
    user = on_device("NAME").replace(HEADER, f"{HEADER}from layout import NAME\n")
    folder.write({"layout.py": 'NAME = "/gpu:2"\n', "a.py": user})
    assert folder.run("check", TWO_GPUS, "--fix", "--exclude=layout.py").status == 1
    assert folder.run("check", TWO_GPUS, "--fix", "a.py").status == 0
    assert (folder.path / "layout.py").read_text() == 'NAME = "/gpu:1"\n'


def test_an_ignored_finding_is_not_fixed(folder):
    folder.write({"a.py": on_device('"/gpu:2"').replace('"):', '"):  # placelint: ignore')})
    assert not Workspace(Options(devices="cpu=1,gpu=2")).fix().rewrites


def test_a_released_rules_replacement_is_an_unsafe_proposal():
    at = Label(Site(Source("a.py", "x = 1\n"), 4, 5), "2")
    [proposal] = finding_from(Diagnosis("", at, replacement=[at]), "rule", "warning").proposals
    assert proposal.safety == "unsafe"
    assert list(making.edited_texts(proposal, lambda path: "x = 1\n")) == [{"a.py": "x = 2\n"}]


def test_json_sarif_and_text_give_the_same_edit(folder):
    text = CONFLICT.replace("    b = ", "    c = tf.ones([1])\n    b = ")
    folder.write({"a.py": text.replace("\n", "\r\n").encode()})
    added = "with tf.colocate_with(a):\r\n        "
    [finding] = folder.report("--show-fixes")["findings"]
    place = {"path": "a.py", "line": 7, "column": 5, "end_line": 7, "end_column": 5}
    assert finding["fixes"][0]["edits"] == [{**place, "content": added}]
    sarif = json.loads(folder.run("check", "--show-fixes", "--output-format=sarif").out)
    [change] = sarif["runs"][0]["results"][0]["fixes"][0]["artifactChanges"]
    region = {"startLine": 7, "startColumn": 5, "endLine": 7, "endColumn": 5}
    assert change["replacements"] == [{"deletedRegion": region, "insertedContent": {"text": added}}]
    shown = folder.run("check", "--show-fixes").out
    assert "= fix: Make `b` beside `a`" in shown
    assert "+    with tf.colocate_with(a):\n" in shown


# One case for each way to fix, and whether that is safe. tests/live runs the results.
SAMPLE = json.loads(Path(__file__).with_name("sample.json").read_text())


@pytest.mark.parametrize(
    "case", [case for case in failing_cases() if case.name in SAMPLE], ids=lambda c: c.name
)
def test_a_case_is_fixed_once_and_for_all(case, tmp_path):
    outcome = fix_case(case, tmp_path)
    is_safe, added = SAMPLE[case.name]
    assert (outcome.is_fixed, outcome.is_stable, outcome.is_safe) == (True, True, is_safe)
    assert any(added in line for line in outcome.diff.splitlines() if line.startswith("+"))


def test_every_listed_case_exists_and_takes_its_edits(tmp_path):
    assert set(SAMPLE) <= {case.name for case in failing_cases()}
    assert all(list(followed(advice, tmp_path)) for advice in ADVICE)


def test_one_edit_is_offered_once(folder):
    assert titles(folder.write({"a.py": on_device('"/gpu0"')}), TWO_GPUS) == [
        [("safe", 'Write "/gpu:0" for "/gpu0"')]
    ]
