"""One finding for each cause, and what hid its failures still hides it."""

import json

import pytest

STRATEGY = (
    'import tensorflow as tf\ndef make():\n    return tf.distribute.OneDeviceStrategy(device="/gpu:3")\n'
)
USES = [f"    v{number} = tf.Variable({number}.0)" for number in range(6)]
TRAIN = "import tensorflow as tf\nfrom layout import make\ntf.config.set_soft_device_placement(False)\n"
TRAIN += "with make().scope():\n" + "".join(f"{line}\n" for line in USES)
ONE_GPU = "--devices=cpu=1,gpu=1"


@pytest.fixture
def project(folder):
    return folder.write({"layout.py": STRATEGY, "train.py": TRAIN})


def released_baseline(lines):
    """As release 0.1.0 wrote it: an entry for each line that fails."""
    common = {"path": "train.py", "rule": "missing-device", "severity": "error", "count": 1}
    return json.dumps(
        {"version": 1, "findings": [{**common, "code": line.replace(" ", "")} for line in lines]}
    )


def test_a_strategys_wrong_device_is_one_finding_where_it_is_written(project):
    [finding] = project.report(ONE_GPU)["findings"]
    assert (finding["path"], finding["line"]) == ("layout.py", 3)
    assert [span["line"] for span in finding["related"][:3]] == [5, 6, 7]
    assert "It has the same effect on 3 more lines." in finding["notes"]


@pytest.mark.parametrize(("name", "rule"), [("/gpu:3", "missing-device"), ("cuda:0", "malformed-device")])
def test_a_literal_is_found_through_names_and_calls_and_not_by_its_text(folder, name, rule):
    text = f'''\
        import tensorflow as tf
        tf.config.set_soft_device_placement(False)
        UNUSED = "{name}"
        SETTINGS = {{"device": "{name}"}}
        def work(device):
            with tf.device(device):
                tf.ones([1]) * 2
        work(SETTINGS["device"])
        with tf.device(SETTINGS["device"]):
            tf.ones([1]) * 3
    '''
    [finding] = folder.write({"a.py": text}).report(ONE_GPU)["findings"]
    assert (finding["rule"], finding["line"], finding["column"]) == (rule, 4, 23)


def test_two_wrong_names_are_two_findings(project):
    project.write({"train.py": f'{TRAIN}with tf.device("/gpu:3"):\n    tf.ones([1]) * 2\n'})
    assert project.found(ONE_GPU) == [("layout.py", 3, "missing-device"), ("train.py", 11, "missing-device")]


def test_a_released_baseline_hides_the_lines_that_it_lists(project):
    assert project.write({"b.json": released_baseline(USES)}).found(ONE_GPU, "--baseline=b.json") == []
    [finding] = project.write({"b.json": released_baseline(USES[:-1])}).report(ONE_GPU, "--baseline=b.json")[
        "findings"
    ]
    assert finding["related"][0]["line"] == 10


def test_a_new_baseline_accepts_the_cause_however_many_lines_fail(project):
    project.run("check", ONE_GPU, "--write-baseline=b.json")
    assert [entry["path"] for entry in json.loads((project.path / "b.json").read_text())["findings"]] == [
        "layout.py"
    ]
    project.write({"train.py": f"{TRAIN}    another = tf.Variable(1.0)\n"})
    assert project.found(ONE_GPU, "--baseline=b.json") == []


@pytest.mark.parametrize(
    "files",
    [
        {"train.py": TRAIN.replace(".0)\n", ".0)  # placelint: ignore[missing-device]\n")},
        {"train.py": f"# placelint: ignore-file[missing-device]\n{TRAIN}"},
        {"layout.py": STRATEGY.replace('3")', '3")  # placelint: ignore[missing-device]')},
        {"placelint.toml": '[[overrides]]\ninclude = ["train.py"]\nignore = ["missing-device"]\n'},
    ],
)
def test_it_is_hidden_at_the_failures_or_at_the_cause_and_no_comment_is_unused(project, files):
    assert project.write(files).found(ONE_GPU) == []


def test_what_the_release_blamed_on_xla_stays_hidden_under_that_name(folder):
    call = "strategy.run(tf.function(lambda: weight * 2, jit_compile=True))"
    text = "import tensorflow as tf\nstrategy = tf.distribute.MirroredStrategy()\n"
    text += f"weight = tf.Variable(1.0)\n{call}"
    two_gpus = "--devices=cpu=1,gpu=2"
    baseline = released_baseline([call]).replace("missing-device", "xla-resource-conflict")
    folder.write({"train.py": text, "b.json": baseline})
    assert folder.found(two_gpus) == [("train.py", 3, "scope-misuse")]
    assert folder.found(two_gpus, "--baseline=b.json") == []
    folder.write({"train.py": f"{text}  # placelint: ignore[xla-resource-conflict]"})
    assert folder.found(two_gpus) == []


def test_a_traced_functions_ops_share_the_cause_of_their_caller(project):
    body = "@tf.function\ndef step(y):\n    return tf.cond(y > 0, lambda: y + 1, lambda: y - 1)\n"
    project.write({"train.py": f"{TRAIN}{body}make().run(step, args=(tf.ones([]),))\n"})
    assert project.found(ONE_GPU) == [("layout.py", 3, "missing-device")]
