"""What is lost is a blind spot only if it could hold or hide a failure."""

from pathlib import Path

import pytest

import support
from placelint.analysis import verdicts
from placelint.interpreter.state.machine import Gap

EAGER = "import tensorflow as tf, zoo, pandas, logging\n"
GRAPH = "import tensorflow.compat.v1 as tf, zoo, pandas; tf.disable_eager_execution()\n"
RUN = "\ntf.Session().run(tf.ones([1]))"
ON_GPU = "with tf.device('/gpu:0'):\n    "
RESTORED = "import pickle\nnet = pickle.load(open('net.pkl', 'rb'))\n"
LISTED = "import os, tensorflow.python.client.device_lib as cards\ncards.list_local_devices()\n"
DENSE = "model = tf.keras.Sequential([tf.keras.layers.Dense(1)])\n"


def spots(program, devices="cpu=1,gpu=1"):
    suspects = support.check(program, devices).suspects
    return [suspect.spot for suspect in suspects if not suspect.only_if_in_project]


@pytest.mark.parametrize(
    ("program", "line", "words"),
    [
        (EAGER + "model = zoo.build()\nmodel.fit(tf.ones([1]))", 2, "`zoo.build` is not in the project"),
        (EAGER + "model = zoo.build()\nmodel(tf.ones([1]))", 2, "the model that it makes"),
        (EAGER + DENSE + "zoo.train(model)", 3, "the model, optimizer or session"),
        (EAGER + DENSE + "model.compile(zoo.Lamb(), 'mse')\nmodel.fit(tf.ones([1, 1]))", 3, "the optimizer"),
        (EAGER + "with zoo.strategy().scope():\n    tf.ones([1]) + 1", 2, "the ops inside it"),
        (EAGER + "with tf.device('/gpu:0'):\n    zoo.Net()\n    tf.ones([1])", 3, "under this scope"),
        (EAGER + "with tf.device(input()):\n    tf.ones([1])", 2, "is unknown"),
        (EAGER + "with tf.device('/gpu:%d' % int(input())):\n    tf.ones([1])", 2, "as `/gpu:?`"),
        (EAGER + "tf.ones([1])\nraise ValueError", 3, "raises ValueError"),
        (EAGER + "def main():\n    tf.ones([1])\nif __name__ == '__main__':\n    pass", 4, "no op was seen"),
        (EAGER + "def main():\n    tf.ones([1])\nzoo.launch(main)", 4, "`zoo.launch` is not in the project"),
        (GRAPH + "loss = zoo.loss(tf.ones([1]))\nzoo.other(tf.ones([1]))" + RUN, 2, "the ops that it makes"),
        (GRAPH + "f = {}.nope\nf(tf.ones([1]))\nf(tf.ones([2]))" + RUN, 3, "AttributeError in the analysis"),
        (GRAPH + "build = {}.get('net')\nbuild(tf.ones([1]))" + RUN, 3, "TypeError in the analysis"),
        (GRAPH + RESTORED + "net.build(tf.ones([1]))" + RUN, 4, "`pickle.load` restored"),
        (EAGER + RESTORED + "net.run([1])", 4, "comes from a file that `pickle.load` reads"),
        (GRAPH + "tf.train.import_meta_graph('net.meta')" + RUN, 2, "A graph is imported"),
        (GRAPH + "tf.import_graph_def(tf.GraphDef())" + RUN, 2, "A graph is imported"),
        (EAGER + "net = tf.saved_model.load('net')\nnet(tf.ones([1]))", 2, "A graph is imported"),
        (GRAPH + "ops = tf.load_op_library('a.so')\nops.sample(tf.ones([1]))" + RUN, 3, "compiled library"),
        (EAGER + LISTED + "os.environ['CUDA_VISIBLE_DEVICES'] = '0'\ntf.ones([1]) * 2", 5, "has changed"),
        (GRAPH + "step = zoo.train_op()\ntf.Session().run(step)", 2, "the op that the session runs"),
        (GRAPH + "config = zoo.config()\ntf.Session(config=config).run(tf.ones([1]))", 2, "config"),
        (GRAPH + "with tf.device(lambda op: input()):\n    tf.ones([1])" + RUN, 2, "not all known"),
        (GRAPH + "with tf.colocate_with(pandas.x):\n    tf.ones([1])" + RUN, 2, "The target of"),
        (GRAPH + ON_GPU + "tf.image.resize_images(tf.ones([1, 4, 4, 1]), [2, 2], 2)" + RUN, 3, "Bicubic"),
        (GRAPH + "with tf.device('/tpu:0'):\n    tf.ones([1])", 3, "TPU"),
    ],
)
def test_one_blind_spot_at_the_cause(program, line, words):
    (spot,) = spots(program)
    assert (spot.line, words in spot.reason, bool(spot.help)) == (line, True, True), spot


@pytest.mark.parametrize(
    "program",
    [
        EAGER + "rows = zoo.load('a.csv')\ntf.constant(rows) * tf.ones([1])",
        EAGER + "zoo.Logger().log({'loss': tf.ones([1]) * 2})",
        EAGER + "with tf.device('/gpu:0'):\n    logging.info(tf.ones([1]) * pandas.read_csv('a').values)",
        EAGER + "with zoo.timer():\n    print(1)\ntf.ones([1]) * 2",
        EAGER + DENSE + "tf.keras.utils.plot_model(model)\nmodel(tf.ones([1, 1]))",
        GRAPH + "x = tf.placeholder(tf.float32)\ntf.Session().run(x * 2, {x: zoo.batch()})",
        GRAPH + "def unused(x):\n    with tf.device(x):\n        zoo.f(tf.ones([1]))" + RUN,
    ],
)
def test_data_and_logging_are_not_blind_spots(program):
    assert not spots(program)


def test_how_far_it_was_followed():
    trained = EAGER + DENSE + "model.compile('sgd', 'mse')\nmodel.fit(tf.ones([1, 1]), tf.ones([1, 1]))\n"
    assert support.check(trained).followed == ("function", "/main.py", 4, "model.fit")
    assert support.check(GRAPH + "tf.ones([1])").followed.kind == "unrun"
    assert support.check(EAGER).followed is None


def test_needs_are_certain_only_if_the_devices_are():
    def needs(loop):
        report = support.check(
            EAGER + f"for i in {loop}:\n    with tf.device(f'/gpu:{{i}}'):\n        tf.ones([1])"
        )
        return report.needs, report.needs_are_certain

    assert needs("range(3)") == ("cpu=1,gpu=3", True)
    assert needs("range(int(input()))") == ("", False)
    assert not needs("range(len(tf.config.list_physical_devices('GPU')))")[1]


def test_a_fault_that_only_a_replay_meets_is_incomplete(monkeypatch):
    replay = verdicts.run_to_the_end

    def faulty(*arguments):
        run, plan = replay(*arguments)
        run.machine.faults.append(Gap(run.trace.scopes[0].stack.site, "KeyError in a model"))
        return run, plan

    monkeypatch.setattr(verdicts, "run_to_the_end", faulty)
    program = "tf.test.is_gpu_available()\nwith tf.device('/gpu0'):\n    tf.ones([1])"
    (omission,) = support.check(GRAPH + program + RUN).incomplete
    assert "KeyError in a model" in omission.reason


def test_a_program_with_no_op_is_told_which_package_may_make_them():
    (spot,) = spots(EAGER + "import other\nother.start()\nzoo.Dense(1)\nzoo.Dense(2)\npandas.read_csv('a')")
    assert "If `zoo` makes the ops" in spot.help


@pytest.mark.parametrize(
    ("name", "words"),
    [("saved_model_outside", "A graph is imported"), ("frozen_encoder_upsampling", "XLA cannot compile")],
)
def test_a_known_miss_is_not_silent(name, words):
    program = (Path(__file__).parents[1] / "cases/styles/tf2" / f"{name}_bad.py").read_text()
    (suspect,) = support.check(program, "cpu=1,gpu=1", "2.15").suspects
    assert words in suspect.spot.reason
