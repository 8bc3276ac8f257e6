"""Keras's callbacks, loops and settings."""

import pytest

import support
from models.keras_programs import DEVICES, FAILING, WORKING, program

ON_JAX = 'os.environ["KERAS_BACKEND"] = "jax"\nimport tensorflow as tf\nimport keras\n'
UNSEEN = "import tensorflow as tf\nimport keras\nimport other\n"
SECOND_EPOCH = """
class Late(keras.callbacks.Callback):
    def on_epoch_begin(self, epoch, logs=None):
        if epoch == 1:
            fail()
model.compile("sgd", "mse", jit_compile=False)
model.fit(x, y, epochs={}, callbacks=[Late(), {}])
"""


def severities(text):
    return {finding.severity for finding in support.check(text, DEVICES).findings}


@pytest.mark.parametrize("name", FAILING)
def test_a_failing_program_has_an_error(name):
    assert support.errors(FAILING[name], DEVICES)


@pytest.mark.parametrize("name", WORKING)
def test_a_working_program_has_no_finding(name):
    assert not severities(WORKING[name])


@pytest.mark.parametrize(
    ("epochs", "callback", "expected"),
    [
        ("9", "keras.callbacks.CSVLogger('log')", "error"),
        ("9", "keras.callbacks.EarlyStopping()", "warning"),
        ("9", "other.Callback()", "warning"),
        ("9", "*other.callbacks()", "warning"),
        ("other.count()", "", "warning"),
    ],
)
def test_a_later_epoch_may_never_come(epochs, callback, expected):
    assert severities(program(SECOND_EPOCH.format(epochs, callback), UNSEEN)) == {expected}


@pytest.mark.parametrize(
    "options", ["callbacks=[other.Callback()]", "callbacks=other.all()", "**other.all()"]
)
def test_unknown_callbacks_cannot_prevent_the_first_step(options):
    text = program(f"model.compile('sgd', 'mse')\nmodel.fit(x, y, {options})", UNSEEN)
    assert support.errors(text, DEVICES) == ["xla-resource-conflict"]


def test_what_a_batch_hook_counts_is_unknown_afterwards():
    body = """
        class Count(keras.callbacks.Callback):
            batches = 0
            def on_train_batch_end(self, batch, logs=None):
                self.batches += 1
        count = Count()
        count.batches = 0
        model.compile("sgd", "mse", jit_compile=False)
        model.fit(x, y, callbacks=keras.callbacks.CallbackList([count]))
        if count.batches < 2:
            fail()
    """
    assert severities(program(body)) == {"warning"}


def test_an_unknown_model_may_have_run_the_callbacks():
    body = """
        class Pick(keras.callbacks.Callback):
            def __init__(self):
                self.device = "unset"
            def on_epoch_end(self, epoch, logs=None):
                self.device = "/cpu:0"
        pick = Pick()
        other.model().fit(x, y, callbacks={})
        with tf.device(pick.device):
            tf.random.normal([2])
    """
    assert support.errors(program(body.format("[]"), UNSEEN), DEVICES) == ["malformed-device"]
    assert not support.errors(program(body.format("[pick]"), UNSEEN), DEVICES)


# The referee imports TensorFlow before it runs a program, so it cannot judge those that follow.


def test_legacy_keras_set_before_the_import_changes_what_is_imported():
    start = (
        'os.environ["TF_USE_LEGACY_KERAS"] = "1"\nimport tensorflow as tf\nimport tensorflow.keras as keras\n'
    )
    assert not severities(program("model.predict(x)", start))


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        (ON_JAX, set()),
        (UNSEEN + "keras.config.set_backend('torch')\n", set()),
        (UNSEEN, {"error"}),
        ("import other\nos.environ['KERAS_BACKEND'] = other.backend()\n" + UNSEEN, {"warning"}),
    ],
)
def test_other_backends_have_their_own_device_names(start, expected):
    assert severities(program("with keras.device('cuda:0'):\n    model(x)", start)) == expected


def test_keras_makes_no_op_of_tensorflows_on_another_backend():
    body = """
        tf.config.set_soft_device_placement(False)
        with tf.device("/gpu:3"):
            model = keras.Sequential([keras.Input((4,)), keras.layers.Dropout(0.1), keras.layers.Dense(1)])
            model.compile("adam", "mse", metrics=[keras.metrics.Mean()])
            model.fit(x, y)
            keras.ops.cast(keras.Variable(1.0), "int32")
    """
    assert support.errors(program(body), DEVICES)
    assert not support.errors(program(body, ON_JAX), DEVICES)
    assert support.errors(program("fail()", ON_JAX), DEVICES)


@pytest.mark.parametrize(
    "use",
    [
        "predict_classes(x)",
        "predict_proba(x)",
        "predict_generator(iter([x]), 1)",
        "evaluate_generator(iter([(x, x)]), steps=1)",
    ],
)
def test_the_older_ways_to_run_a_model_run_it(use):
    text = f"""
        import numpy as np, tensorflow as tf
        model = tf.keras.Sequential([tf.keras.layers.Conv2D(4, 1, data_format="channels_first")])
        model.compile("sgd", "mse")
        x = np.ones((1, 4, 4, 4))
        model.{use}
    """
    assert support.errors(text, "cpu=1", "2.4") == ["no-kernel"]
    assert support.errors(text, "cpu=1,gpu=1", "2.4") == []
