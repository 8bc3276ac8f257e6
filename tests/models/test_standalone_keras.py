"""The separate `keras` package beside TensorFlow 1.15, and `multi_gpu_model`.

The verdicts are those of the referee with Keras 2.3.1 on its path.
"""

import pytest

import support

START = "import numpy as np, tensorflow as tf\n"
STANDALONE = START + "import keras\nfrom keras.layers import *\n"
BUILT_IN = START + "from tensorflow import keras\nfrom tensorflow.keras.layers import *\n"
CHANNELS_FIRST = """
images = Input((2, 4, 4))
model = keras.Model(images, Conv2D(2, 3, padding="same", data_format="channels_first")(images))
model.compile("adam", "mse")
model.fit(np.ones((2, 2, 4, 4)), np.ones((2, 2, 4, 4)))
"""
SPARSE_UPDATE = """
model = keras.Sequential([Embedding(5, 2, input_length=3)])
keras.backend.get_session().run([])
model.compile("adagrad", "mse")
model.fit(np.ones((2, 3)), np.ones((2, 3, 2)))
"""
ON_GPU = """
with tf.device("/gpu:0"):
    model = keras.Sequential([Dense(2, input_dim=2)])
model.predict(np.ones((2, 2)))
"""
STRICT = "from keras.backend.tensorflow_backend import set_session\nset_session(tf.Session())"
DENSE = "model = keras.Sequential([Dense(2, input_dim=2)])\n"
SPREAD = "model = keras.utils.multi_gpu_model(model, gpus={})\n"
FIT = "model.compile('sgd', 'mse')\nmodel.fit(np.ones((4, 2)), np.ones((4, 2)))\n"


def errors(program, devices):
    return support.errors(program, devices, "1.15")


@pytest.mark.parametrize("module", ["keras.layers", "keras.layers.cudnn_recurrent"])
@pytest.mark.parametrize(("devices", "expected"), [("cpu=1", ["no-kernel"]), ("cpu=1,gpu=1", [])])
def test_a_cudnn_layer_needs_a_gpu(module, devices, expected):
    program = f"""from {module} import CuDNNLSTM
model = keras.models.Sequential([Bidirectional(CuDNNLSTM(2), input_shape=(3, 2))])
model.predict(np.ones((2, 3, 2)))
"""
    assert errors(STANDALONE + program, devices) == expected


def test_its_session_is_soft_unless_the_program_gives_another():
    assert errors(STANDALONE + ON_GPU, "cpu=1") == []
    assert errors(STANDALONE + STRICT + ON_GPU, "cpu=1") == ["missing-device"]


@pytest.mark.parametrize(("program", "devices"), [(CHANNELS_FIRST, "cpu=1"), (SPARSE_UPDATE, "cpu=1,gpu=1")])
def test_it_runs_what_only_tf_keras_refuses(program, devices):
    assert errors(STANDALONE + program, devices) == []
    assert errors(BUILT_IN + "from keras.utils import to_categorical" + program, devices) == ["no-kernel"]


def test_beside_tensorflow_2_4_it_only_forwards_to_tf_keras():
    """Keras 2.3 uses a private class that this TensorFlow lacks, so the package is Keras 2.4."""
    assert support.errors(STANDALONE + CHANNELS_FIRST, "cpu=1", "2.4") == ["no-kernel"]
    assert support.errors(STANDALONE + CHANNELS_FIRST, "cpu=1,gpu=1", "2.4") == []


def test_input_is_also_in_its_models():
    program = STANDALONE + "from keras.models import Input" + CHANNELS_FIRST
    assert support.errors(program, "cpu=1", "2.4") == ["no-kernel"]


def test_a_name_that_tf_keras_lacks_is_a_blind_spot():
    program = STANDALONE + "from keras.layers import Highway\nHighway()(Input((2,)))"
    assert any("Highway" in each.spot.reason for each in support.check(program, "cpu=1", "1.15").suspects)


def test_on_another_backend_it_makes_no_op():
    program = "import os\nos.environ['KERAS_BACKEND'] = 'theano'\n" + STANDALONE + STRICT + ON_GPU
    assert errors(program, "cpu=1") == []


@pytest.mark.parametrize("start", [STANDALONE, BUILT_IN])
@pytest.mark.parametrize(
    ("gpus", "devices", "expected"),
    [
        ("2", "cpu=1,gpu=1", ["missing-device"]),
        ("[0, 2]", "cpu=1,gpu=2", ["missing-device"]),
        ("2", "cpu=1,gpu=2", []),
        ("8", None, []),
        ("int(input())", "cpu=1", []),
    ],
)
def test_multi_gpu_model_needs_each_of_its_gpus(start, gpus, devices, expected):
    assert errors(start + DENSE + SPREAD.format(gpus) + FIT, devices) == expected


def test_multi_gpu_model_checks_the_gpus_for_a_model_out_of_sight():
    program = STANDALONE + "import zoo\nmodel = zoo.build()\n" + SPREAD.format(2)
    assert errors(program, "cpu=1") == ["missing-device"]


@pytest.mark.parametrize("devices", ["cpu=1", None])
def test_a_program_may_fall_back_from_multi_gpu_model(devices):
    program = STANDALONE + DENSE + f"try:\n    {SPREAD.format(2)}except ValueError:\n    pass\n" + FIT
    assert not support.check(program, devices, "1.15").findings
