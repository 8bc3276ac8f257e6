"""`placelint place` as text, and with `--show` and the filters."""

from pathlib import Path

import pytest

from cli.harness import CONFLICT, HEADER, notebook
from explaining.programs import FALLBACKS, KERAS, MIRRORED, TOWERS, XLA_FAILURE

CPU, GPU = (f"/job:localhost/replica:0/task:0/device:{kind}" for kind in ("CPU:0", "GPU:"))


def text(folder, program, *options):
    outcome = folder.write({"a.py": program}).run("place", "a.py", *options)
    assert outcome.status == 0, outcome.err
    return outcome.out


def rows(printed):
    return [" ".join(line.split()) for line in printed.splitlines()]


def answer(folder, program, *options):
    outcome = folder.write({"a.py": program}).run("place", "a.py", "--output-format", "json", *options)
    assert outcome.status == 0, outcome.err
    return outcome.json


def test_a_model_is_summarised_by_function_and_line(folder):
    printed = rows(text(folder, TOWERS, "--devices", "gpu=8"))
    assert len(printed) < 40
    assert printed[0].startswith("Graph 1: top level at a.py:45 (run by a session)")
    assert "each on GPU:0-7" in printed[0]
    assert "convolution 96 CPU:0, GPU:0-7 a.py:14" in printed
    assert "16 16 GPU:0-7 features = tf.nn.relu(features)" in printed


def test_the_short_account_is_bounded_and_show_is_not(folder):
    functions = "".join(f"def f{n}(x):\n    y = x + 1\n    return y * 2\nx = f{n}(x)\n" for n in range(60))
    steps = "tf.function(lambda: x + 1)()\n" * 40
    program = f"import tensorflow as tf\nx = tf.constant(1.0)\n{functions}{steps}"
    assert len(rows(text(folder, program, "--devices", "gpu=1"))) < 50
    assert len(rows(text(folder, program, "--devices", "gpu=1", "--graph", "1"))) < 30
    whole = rows(text(folder, program, "--devices", "gpu=1", "--graph", "1", "--show", "summary"))
    assert sum(line.endswith("return y * 2") for line in whole) == 60


def test_methods_and_cells_are_named(folder):
    cell = "class Net:\n    def call(self):\n        def inner():\n            tf.abs(1)\n        inner()\n"
    folder.write({"a.ipynb": notebook("import tensorflow as tf", f"{cell}Net().call()")})
    printed = rows(folder.run("place", "a.ipynb", "--devices", "cpu=1", "--show", "summary").out)
    assert printed[2].startswith("Net.call.inner ")
    assert printed[3].startswith("cell 2:4 ")


@pytest.mark.parametrize(
    ("options", "count"),
    [
        (["--op", "Relu"], 16),
        (["--op", "relu", "--device", "gpu:3"], 2),
        (["--op", "Relu", "--device", "/gpu:3", "--device", "GPU:4"], 4),
        (["--op", "Max*ol", "--device", "gpu"], 16),
        (["--op", "model_2/first", "--device", "gpu"], 4),
        (["--op", "Relu", "--file", "a.py"], 16),
        (["--op", "Relu", "--file", "."], 16),
        (["--op", "Relu", "--file", "b*.py"], 0),
        (["--op", "Relu", "--device", "cpu"], 0),
        (["--device", "unknown"], 0),
    ],
)
def test_filters(folder, options, count):
    graphs = answer(folder, TOWERS, "--devices", "gpu=8", *options)["graphs"]
    assert sum(len(graph["ops"]) for graph in graphs) == count


def test_the_file_filter_separates_modules(folder):
    folder.write({"lib/net.py": "import tensorflow as tf\ndef net(x):\n    return tf.nn.relu(x)\n"})
    program = "import tensorflow as tf\nfrom lib.net import net\nnet(tf.constant([1.0]))\n"
    for wanted in ("lib", "lib/net.py", "net.py"):
        (graph,) = answer(folder, program, "--file", wanted)["graphs"]
        assert [op["op"] for op in graph["ops"]] == ["Relu"]


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--op", "Rleu"], "Did you mean Relu"),
        (["--device", "gpu:9"], "The ops are on CPU:0, GPU:0-7."),
        (["--file", "b.py"], "The ops are made in a.py."),
    ],
)
def test_a_filter_that_leaves_nothing_says_what_there_is(folder, options, said):
    assert said in text(folder, TOWERS, "--devices", "gpu=8", *options)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        (["--device", "gpu=2"], "`--devices` declares the hardware"),
        (["--device", ""], "write `cpu`"),
        (["--show", "sumary"], "did you mean `summary`"),
        (["--graph", "7"], "the program has 1 graph"),
        (["--why", "a", "--op", "a"], "cannot be used together"),
        (["--output-format", "html", "--show", "ops"], "has a search"),
    ],
)
def test_a_bad_question_exits_with_2(folder, options, said):
    outcome = folder.write({"a.py": CONFLICT}).run("place", "a.py", *options)
    assert (outcome.status, outcome.out) == (2, "")
    assert said in outcome.err


def reasons(folder, program, devices):
    graphs = answer(folder, program, "--devices", devices, "--show", "fallbacks")["graphs"]
    return {op["name"]: op["reason"] for graph in graphs for op in graph["fallbacks"]}


def test_fallbacks_say_why(folder):
    found = reasons(folder, FALLBACKS, "gpu=1")
    assert found["numbers"] == "StringToNumber has no GPU kernel."
    assert found["length"] == "StringLength has no GPU kernel."
    assert found["step"] == "VarHandleOp has no GPU kernel for int32."
    assert found["count"].startswith("It must share a device with `step` (VarHandleOp), which has no GPU")
    assert found["update"] == "It must share a device with `table`, which is on CPU:0."
    assert not {"table", "table/Assign", "total"} & set(found)


def test_with_no_gpu_only_what_asks_for_one_falls_back(folder):
    found = reasons(folder, FALLBACKS, "cpu=1")
    assert found["total"] == "There is no GPU:0, and soft placement is on."
    assert "length" not in found


def test_eager_and_traced_ops_fall_back_too(folder):
    program = (
        'import tensorflow as tf\nn = tf.Variable(0, name="n")\n'
        'tf.function(lambda x: tf.strings.length(x, name="length"))(tf.constant("a"))\n'
    )
    found = reasons(folder, program, "gpu=1")
    assert (found["n"], found["length"]) == (
        "VarHandleOp has no GPU kernel for int32.",
        "StringLength has no GPU kernel.",
    )


def test_each_step_has_its_own_transfers(folder):
    (graph,) = answer(folder, TOWERS, "--devices", "gpu=8", "--show", "transfers")["graphs"]
    train, initialise, whole = graph["steps"]
    assert [step["run"] and step["run"]["line"] for step in graph["steps"]] == [45, 44, None]
    # Each tower gets the images, the labels and five variables, and returns five gradients.
    routes = [(each["from"], each["to"]) for each in train["tensors"]]
    assert [routes.count((CPU, f"{GPU}{tower}")) for tower in range(8)] == [7] * 8
    assert [routes.count((f"{GPU}{tower}", CPU)) for tower in range(8)] == [5] * 8
    assert len(routes) == len(whole["tensors"]) == 96
    assert not initialise["tensors"]


def test_control_edges_are_counted_apart_and_a_fed_tensor_needs_nothing(folder):
    program = (
        f'{HEADER}with tf.device("/cpu:0"):\n    a = tf.random_normal([1], name="a")\n'
        'with tf.device("/gpu:0"):\n    b = tf.add(a, a, name="b")\n    c = tf.add(a, b, name="c")\n'
        'with tf.device("/cpu:0"), tf.control_dependencies([c]):\n    done = tf.no_op()\n'
        "s = tf.Session()\ns.run(done)\ns.run(tf.negative(b), {b: [1.0]})\n"
    )
    (graph,) = answer(folder, program, "--devices", "gpu=1", "--show", "transfers")["graphs"]
    first, fed, _ = graph["steps"]
    assert [(each["to"], each["users"]) for each in first["tensors"]] == [(f"{GPU}0", ["b", "c"])]
    assert [each["name"] for each in first["control_edges"]] == ["^c"]
    assert (fed["tensors"], fed["control_edges"]) == ([], [])
    assert "1 tensor copy, 1 control edge" in text(folder, program, "--devices", "gpu=1")


def test_a_cluster_s_training_step_comes_first_and_its_tasks_make_a_range(folder):
    program = (Path(__file__).parents[2] / "examples/parameter_server/train.py").read_text()
    printed = rows(text(folder, program, "--devices", "ps=2:cpu=1;worker=2:gpu=1", "--show", "transfers"))
    assert "each on /job:ps/task:0-1/CPU:0, " in printed[0]
    assert printed[1].startswith("Between devices in `session.run(step)`")


def test_transfers_admit_the_ops_that_they_leave_out(folder):
    program = f"{TOWERS}    with tf.device(input()):\n        session.run(-loss)\n"
    assert "leaves out the edges of 1 op with no known device" in text(folder, program, "--devices", "gpu=8")


def test_a_gradient_on_another_device_receives_the_forward_pass(folder):
    program = (
        f'{HEADER}with tf.device("/gpu:1"):\n    x = tf.negative([1.0], name="x")\n    y = tf.square(x)\n'
        "tf.Session().run(tf.gradients(y, x))\n"
    )
    (graph,) = answer(folder, program, "--devices", "gpu=2", "--show", "transfers")["graphs"]
    assert ("x:0", f"{GPU}0") in [(each["name"], each["to"]) for each in graph["steps"][0]["tensors"]]


@pytest.mark.parametrize("version", ["2.10", "2.15", "2.22"])
@pytest.mark.parametrize("arguments", ["", "cross_device_ops=tf.distribute.NcclAllReduce()"])
def test_a_strategy_s_reductions(folder, version, arguments):
    program = MIRRORED.replace("MirroredStrategy()", f"MirroredStrategy({arguments})")
    printed = rows(
        text(folder, program, "--devices", "gpu=8", "--tensorflow", version, "--show", "transfers")
    )
    assert "a.py:12 all-reduce of 1 gradient among GPU:0-7" in printed
    assert "w" in printed
    assert "a.py:19 reduce of 1 tensor from GPU:0-7 to CPU:0" in printed


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (
            "tf.keras.optimizers.SGD",
            "tf.compat.v1.train.GradientDescentOptimizer",
            "all-reduce of 1 gradient",
        ),
        ("MirroredStrategy", "experimental.CentralStorageStrategy", "1 gradient from GPU:0-1 to CPU:0"),
        ('reduce("SUM", losses, axis=None)', "gather(losses, axis=0)", "gather of 1 tensor from GPU:0-1"),
        (
            "return loss",
            'return tf.distribute.get_replica_context().all_reduce("SUM", loss)',
            "1 tensor among",
        ),
    ],
)
def test_other_reductions(folder, old, new, said):
    assert said in text(folder, MIRRORED.replace(old, new), "--devices", "gpu=2")


def test_one_replica_reduces_nothing(folder):
    assert "reduction" not in text(folder, MIRRORED, "--devices", "gpu=1", "--show", "transfers")


def test_keras_steps_are_named_and_reduce_their_gradients(folder):
    program = KERAS.replace("nullcontext()", "tf.distribute.MirroredStrategy().scope()")
    printed = text(folder, program, "--devices", "gpu=8", "--graph", "train_step")
    assert "train_step at a.py:12 (a tf.function that model.fit calls)" in printed
    assert "all-reduce of 2 gradients among GPU:0-7" in printed
    assert "all-gather of 1 gradient among GPU:0-7" in printed
    assert "predict_step" not in printed


def test_a_compiled_step_shows_its_body(folder):
    graphs = answer(folder, KERAS, "--devices", "gpu=1", "--op", "MatMul")["graphs"]
    assert {graph["name"] for graph in graphs} == {"train_step", "predict_step"}
    assert {(op["device"], op["compiled"]) for graph in graphs for op in graph["ops"]} == {(f"{GPU}0", True)}
    assert "model.fit calls, compiled by XLA)" in text(folder, KERAS, "--devices", "gpu=1")


def test_an_op_that_xla_refuses_fails(folder):
    printed = text(folder, XLA_FAILURE, "--devices", "gpu=1")
    assert "text AsString GPU:0, fails a.py:6" in rows(printed)
    assert "`placelint check` says why" in printed
    why = text(folder, XLA_FAILURE, "--devices", "gpu=1", "--why", " text:0 ")
    assert "XLA compiles `step` for one device" in why
    assert "XLA has no kernel for this AsString." in why


def test_variables_list_a_mirrored_one_once(folder):
    printed = rows(text(folder, MIRRORED, "--devices", "gpu=8", "--show", "variables"))
    assert printed[0] == "3 variables"
    assert "w float32 GPU:0-7 a.py:5" in printed
    shown = answer(folder, TOWERS, "--devices", "gpu=8", "--show", "variables")["variables"]
    assert [each["devices"] for each in shown] == [[CPU]] * 10


def test_json_with_no_question_keeps_its_shape(folder):
    shown = answer(folder, XLA_FAILURE, "--devices", "gpu=1")
    assert list(shown) == ["version", "graphs", "incomplete"]
    (graph,) = shown["graphs"]
    assert list(graph) == ["kind", "fails", "ops"]
    assert "AsString" not in [op["op"] for op in graph["ops"]]


def test_an_assumed_machine_and_a_limit_are_admitted(folder):
    assert "No hardware is declared" in text(folder, TOWERS)
    program = "import tensorflow as tf\ndef f(n):\n    return f(n + 1)\ntf.constant(1.0)\nf(0)\n"
    assert "incomplete: a.py:3" in text(folder, program)


def test_names_cannot_act_on_a_terminal(folder):
    program = 'import tensorflow as tf\ntf.Variable(1.0, name="\\x1b[2J")  # \x1b[2J\n'
    printed = text(folder, program, "--show", "summary,ops,variables")
    assert "\x1b" not in printed
    assert "\\x1b[2J" in printed
