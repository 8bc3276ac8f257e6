"""What a check says for each way of knowing, or not knowing, the project's TensorFlow."""

import re
from pathlib import Path

import pytest

_DOCS = (Path(__file__).parents[2] / "docs/configuration.md").read_text()
_UPGRADE = _DOCS.partition("### Checking an upgrade")[2]
# The program fails with Keras 3, and places with Keras 2.
PROFILES, HOST_TABLE, OUTPUT = re.findall(r"```\w+\n(.*?)```", _UPGRADE, re.DOTALL)[:3]
COMPILED_ROTATION = """
    import numpy as np
    import tensorflow as tf
    layers = tf.keras.layers
    model = tf.keras.Sequential([tf.keras.Input([4, 4, 1]), layers.RandomRotation(0.1), layers.Dense(1)])
    model.compile(optimizer="sgd", loss="mse", jit_compile=True)
    model.fit(np.ones([2, 4, 4, 1], "float32"), np.ones([2, 4, 4, 1], "float32"))
"""
ON_A_GPU = ("check", "main.py", "--devices", "cpu=1,gpu=1")


def judged(folder, *options):
    report = folder.run(*ON_A_GPU, "--output-format", "json", *options).json
    return [each["severity"] for each in report["findings"]], report["programs"][0]["tensorflow"]


def test_the_documented_upgrade(folder):
    folder.write({"placelint.toml": PROFILES, "train.py": HOST_TABLE})
    outcome = folder.run("check", "--output-format", "concise")
    assert outcome.status == 1
    assert outcome.out.startswith(OUTPUT)


def test_a_changed_pin_is_not_answered_from_the_cache(folder):
    folder.write({"main.py": HOST_TABLE})
    for pin, expected in [
        ("==2.15.1", ([], "2.15")),
        (">=2.15", (["error"], "2.22")),
        ("", (["warning"], "2.22")),
    ]:
        folder.write({"requirements.txt": f"tensorflow{pin}"})
        assert judged(folder) == expected


@pytest.mark.parametrize(("program", "keras"), [(HOST_TABLE, 3), (COMPILED_ROTATION, 2)])
def test_a_failure_with_one_keras_asks_for_a_pin(folder, program, keras):
    outcome = folder.write({"main.py": program}).run(*ON_A_GPU, "--output-format", "json")
    assert outcome.status == 0
    assert re.match(
        rf"This fails with Keras {keras} .*--tensorflow", outcome.json["findings"][0]["notes"][-1]
    )


def test_code_that_shows_its_keras_gets_an_error(folder):
    folder.write({"main.py": HOST_TABLE + "tf.keras.ops.ones(1)\n"})
    assert judged(folder) == (["error"], "2.22")


def test_a_failure_with_either_keras_is_an_error(folder):
    folder.write({"main.py": HOST_TABLE.replace("/CPU:0", "/job:ps/CPU:0")})
    assert judged(folder)[0] == ["error"]


def test_a_program_that_leaves_all_to_keras_is_judged_once(folder):
    folder.write({"main.py": HOST_TABLE.replace('with tf.device("/CPU:0")', "if True")})
    assert "main.py: nothing names a TensorFlow, judged as 2.22\n" in folder.run(*ON_A_GPU, "--verbose").out


def test_a_version_in_between_needs_its_neighbours_to_agree(folder):
    folder.write({"main.py": HOST_TABLE, "requirements.txt": "tensorflow==2.17.1"})
    assert judged(folder)[0] == ["warning"]
    assert "TensorFlow 2.17.1 was judged as 2.15 and 2." in folder.run(*ON_A_GPU).out
    assert "main.py: TensorFlow 2.17.1 (from requirements.txt)" in folder.run(*ON_A_GPU, "--verbose").out


@pytest.mark.parametrize(("release", "expected"), [("2.12", []), ("2.13", ["error"]), ("2.14.1", ["error"])])
def test_a_guard_sees_the_projects_own_release(folder, release, expected):
    program = """
        import tensorflow as tf
        from packaging.version import parse
        with tf.device("/job:ps" if parse(tf.__version__) >= parse("2.13") else "/cpu:0"):
            tf.constant(1.0) + 1
    """
    assert judged(folder.write({"main.py": program}), "--tensorflow", release)[0] == expected


@pytest.mark.parametrize(
    "guard",
    [
        'tf.__version__ >= "2.14"',
        'int(tf.__version__.split(".")[1]) > 13',
        'tuple(map(int, tf.__version__.split(".")[:2])) >= (2, 14)',
        'tuple(int(part) for part in tf.__version__.split(".")) >= (2, 14)',
    ],
)
def test_a_guard_needs_no_patch_number(folder, guard):
    folder.write(
        {"main.py": f'import tensorflow as tf\nif {guard}:\n    with tf.device("cuda:0"): tf.ones(1)\n'}
    )
    assert [judged(folder, "--tensorflow", each)[0] for each in ("2.13", "2.14")] == [[], ["error"]]


@pytest.mark.parametrize(
    ("guard", "expected"),
    [
        ('tf.__version__ >= "2.14.1"', "warning"),
        ('tf.__version__.split(".")[2] == "0"', "warning"),
        ("sys.version_info >= (3, 9)", "error"),
        ("sys.version_info >= (3, 10)", "warning"),
    ],
)
def test_only_what_the_release_implies_is_known(folder, guard, expected):
    program = f'import sys\nimport tensorflow as tf\nif {guard}:\n    with tf.device("cuda:0"): tf.ones(1)\n'
    assert judged(folder.write({"main.py": program}), "--tensorflow", "2.14")[0] == [expected]


def test_a_release_before_1_15_has_an_old_python(folder):
    program = """
        import sys
        import tensorflow as tf
        if sys.version_info < (3, 8):
            with tf.device("cuda:0"):
                tf.ones(1)
    """
    folder.write({"main.py": program, "requirements.txt": "tensorflow==1.12.0"})
    assert judged(folder) == (["error"], "1.15")


def test_a_broken_lock_is_named_and_passed_over(folder):
    folder.write(
        {"main.py": HOST_TABLE, "uv.lock": "<<<<<<< tensorflow", "requirements.txt": "tensorflow==2.15"}
    )
    out = folder.run(*ON_A_GPU).out
    assert "incomplete: uv.lock:1: not used to find TensorFlow's version: it is not valid TOML" in out
    assert "No findings" in out


def test_a_named_lock_stands_for_its_folder(folder):
    folder.write({"main.py": HOST_TABLE, "uv.lock": '[[package]]\nname = "tensorflow"\nversion = "2.22.0"'})
    assert folder.run("check", "uv.lock", "--devices", "cpu=1,gpu=1").status == 1


def test_tf_keras_is_followed_before_keras_3(folder):
    program = HOST_TABLE.replace("/CPU:0", "/job:ps/CPU:0").replace("tf.keras", "tf_keras")
    folder.write({"main.py": "import tf_keras\n" + program})
    assert judged(folder, "--tensorflow", "2.15") == (["error"], "2.15")
