"""What XLA refuses, how that is worded, and channels first on a CPU."""

import pytest

from models.xla_programs import BY_RULE, UNSUPPORTED, WORKING, compiled, program
from support import check, errors, trace

GPU = "cpu=1,gpu=1"
FAILING = [(rule, name) for rule, programs in BY_RULE.items() for name in programs]
SESSION = """
import tensorflow as tf
with tf.device("{device}"):
    x = tf.placeholder(tf.float32)
    y = tf.nn.conv2d(x, tf.ones([1, 1, 2, 2]), [1, 1, 1, 1], "SAME", data_format="{layout}")
tf.Session().run({fetched}, {{x: 1}})
"""


def devices_of(text):
    return text.partition("\n")[0].removeprefix("# devices: ")


def only(text, devices=GPU):
    (finding,) = check(text, devices).findings
    return finding


def underlined(text, finding):
    return text.splitlines()[finding.span.line - 1].strip()


@pytest.mark.parametrize(("rule", "name"), FAILING)
def test_what_tensorflow_refuses_is_an_error(rule, name):
    text = BY_RULE[rule][name]
    assert errors(text, devices_of(text)) == [rule]


@pytest.mark.parametrize("name", WORKING)
def test_what_tensorflow_runs_has_no_finding(name):
    assert not check(WORKING[name], devices_of(WORKING[name])).findings


@pytest.mark.parametrize(
    ("name", "reason", "remedy"),
    [
        ("print", "`jit_compile=True`", "turn `jit_compile` off"),
        ("keras_fit", "Keras compiles with XLA by default", "`jit_compile=False` to `compile`"),
        ("keras_2_asked", "`jit_compile=True`", "`jit_compile=False` to `compile`"),
        ("keras_2_optimizer", "this optimizer compiles its update", "`jit_compile=False` to the optimizer"),
    ],
)
def test_a_finding_names_the_op_its_line_and_why_it_is_compiled(name, reason, remedy):
    finding = only(UNSUPPORTED[name])
    assert "StringFormat" in finding.message or "PrintV2" in finding.message
    assert underlined(UNSUPPORTED[name], finding).startswith("tf.print(")
    assert reason in finding.related[0].message
    assert remedy in finding.help


def test_the_older_keyword_is_named():
    finding = only(UNSUPPORTED["print"].replace("jit_compile", "experimental_compile"))
    assert "`experimental_compile=True`" in finding.related[0].message


def test_a_gradient_is_reported_at_its_forward_op():
    finding = only(UNSUPPORTED["gradient"])
    assert "the gradient of ResizeNearestNeighbor" in finding.message
    assert 'method="nearest"' in underlined(UNSUPPORTED["gradient"], finding)


def test_with_no_hardware_only_the_default_of_keras_is_a_warning():
    assert only(UNSUPPORTED["print"], None).severity == "error"
    assert only(UNSUPPORTED["keras_asked_on_a_cpu"], None).severity == "error"
    finding = only(UNSUPPORTED["keras_fit"], None)
    assert finding.severity == "warning"
    assert any("any machine with a GPU" in note for note in finding.notes)


@pytest.mark.parametrize(
    "text",
    [
        compiled("return elsewhere.use(lacking(x))", "import elsewhere\n"),
        compiled("return tf.strings.length(tf.as_string(elsewhere.use(x).shape[0]))", "import elsewhere\n"),
        compiled("return bicubic(elsewhere.value)", "import elsewhere\n"),
        compiled(
            "tf.print(x)\nreturn x", call="tf.function(lambda: tf.cond(x, lambda: step(x), lambda: x))()"
        ),
    ],
)
def test_an_op_that_may_be_pruned_folded_or_skipped_is_a_warning(text):
    assert only(text).severity == "warning"


def test_the_trace_keeps_the_compiled_body():
    (compilation,) = trace(compiled("return tf.tanh(x)")).compilations
    assert "Tanh" in [node.op for node in compilation.body.nodes]
    assert not compilation.refused


@pytest.mark.parametrize(
    ("devices", "device", "layout", "fetched", "expected"),
    [
        (GPU, "/cpu:0", "NCHW", "y", ["no-kernel"]),
        (None, "/cpu:0", "NCHW", "y", ["no-kernel"]),
        ("cpu=1", "", "NCHW", "y", ["no-kernel"]),
        (GPU, "", "NCHW", "y", []),
        (None, "", "NCHW", "y", []),
        (GPU, "/cpu:0", "NHWC", "y", []),
        (GPU, "/cpu:0", "NCHW", "x + 1", []),
        (GPU, "/cpu:0", "NCHW", "tf.cond(x > 0, lambda: x, lambda: y)", []),
    ],
)
def test_channels_first_fails_only_when_a_cpu_runs_it(devices, device, layout, fetched, expected):
    assert errors(SESSION.format(device=device, layout=layout, fetched=fetched), devices, "1.15") == expected


def test_onednn_runs_channels_first():
    assert not errors(program('tf.nn.max_pool(x, 2, 2, "SAME", data_format="NCHW")'), "cpu=1")
