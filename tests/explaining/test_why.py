"""`placelint place --why`."""

import re

import pytest

from cli.harness import CONFLICT, HEADER, RUN, notebook, on_device
from explaining.programs import TOWERS

SOFT = "tf.Session(config=tf.ConfigProto(allow_soft_placement=True)).run(a)\n"


def why(folder, text, name, devices="cpu=1,gpu=2"):
    """The title, and each step with its line number."""
    hardware = ["--devices", devices] if devices else []
    outcome = folder.write({"main.py": text}).run("place", "main.py", "--why", name, *hardware)
    assert outcome.status == 0, outcome.err
    return [re.sub(r"^ +(?:main\.py:(\d+ ))? *", r"\1", line) for line in outcome.out.splitlines()]


def test_an_op_follows_its_resource_out_of_its_scope(folder):
    text = on_device('"/cpu:0"').replace(
        "tf.Session", 'with tf.device("/gpu:1"):\n    a.assign([2.0])\ntf.Session'
    )
    title, *steps = why(folder, text, "AssignVariableOp")
    assert title == "`AssignVariableOp` (AssignVariableOp) is placed on CPU:0"
    assert "5 It is inside the device scope `/gpu:1`." in steps
    assert "6 `AssignVariableOp` takes `a` as a resource input." in steps
    assert "3 `a` is pinned to CPU:0 by the device scope `/cpu:0`." in steps
    assert "A resource's device wins, so the request for GPU:1 is set aside." in steps


def test_a_variable_with_its_own_scope_needs_no_other_reason(folder):
    steps = why(folder, CONFLICT.replace("/gpu:0", "/cpu:0"), "b")
    assert not any("is pinned" in step for step in steps)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (f"{HEADER}a = tf.Variable([1.0], name='a')\n{RUN}", "(GPUs before CPUs, then by name): GPU:0."),
        (f"{HEADER}a = tf.Variable(1, name='a')\n{RUN}", "3 `a` (VarHandleOp) has no GPU kernel for int32."),
        (on_device('"/gpu:5"').replace("tf.Session().run(a)\n", SOFT), "moves it from GPU:5 to GPU:0."),
        (on_device('"/gpu:5"'), "TensorFlow raises (missing-device). Soft placement would place it."),
        (CONFLICT, "8 TensorFlow raises (resource-edge-conflict). Soft placement does not help."),
        (on_device("input()"), "What it asks for is not known."),
        (
            f"{HEADER}with tf.device('/gpu:0'):\n    a = tf.random_shuffle([1.0], name='a')\n{SOFT}",
            "4 `a` (RandomShuffle) has no GPU kernel.",
        ),
        (
            "import tensorflow as tf\nwith tf.device('cpu'):\n    v = tf.Variable(1.0)\na = v.assign(2.0)\n",
            "An eager op runs where its resource is, whatever the scope, and it uses `Variable`.",
        ),
    ],
    ids=["default", "dtype", "soft", "absent", "conflict", "unknown", "kernel", "eager"],
)
def test_each_kind_of_reason_is_given(folder, text, reason):
    steps = why(folder, text, "a")
    assert any(step.endswith(reason) for step in steps), steps


def test_an_answer_that_depends_on_the_hardware_says_so(folder):
    title, *_ = why(folder, f"{HEADER}a = tf.Variable([1.0], name='a')\n{RUN}", "a", devices=None)
    assert title == "`a` (VarHandleOp) would be on GPU:0, depending on the hardware"


@pytest.mark.parametrize("name", ["model/weights", "model/weights:0", "^model/weights", "weights"])
def test_an_op_goes_by_several_names(folder, name):
    assert why(folder, TOWERS, name)[0] == "`model/weights` (VarHandleOp) is placed on CPU:0"


def test_a_python_name_finds_its_op_in_each_tower(folder):
    titles = [line for line in why(folder, TOWERS, "logits", "cpu=1,gpu=8") if "(MatMul)" in line]
    assert [title[-5:] for title in titles] == [f"GPU:{tower}" for tower in range(8)]
    assert not any(" is placed on CPU" in line for line in why(folder, TOWERS, "logits", "cpu=1,gpu=8"))


def test_a_misspelt_name_gets_suggestions(folder):
    outcome = folder.write({"main.py": TOWERS}).run("place", "main.py", "--why", "wieghts")
    assert outcome.status == 2
    assert "did you mean `model/weights`" in outcome.err


def test_json_has_the_steps_with_their_cells(folder):
    folder.write({"a.ipynb": notebook("x = 1", on_device('"/cpu:0"'))})
    (op,) = folder.run("place", "a.ipynb", "--why", "a", "--output-format", "json").json["ops"]
    assert op["device"] == "/job:localhost/replica:0/task:0/device:CPU:0"
    assert op["steps"][0] == {"message": "It is made here.", "path": "a.ipynb", "line": 4, "cell": 2}
