"""The records of Keras's classes, and how the models replay them."""

import pytest

import support
from placelint.interpreter.modelling import Unknown
from placelint.libraries.keras.recorded import facts_for
from placelint.tensorflow import catalog

ON_ONE_GPU = "cpu=1,gpu=1"
PREAMBLE = "import tensorflow as tf\nimport keras\nimport tf_keras\nimport other\n"


def facts(path, version="2.22", **options):
    known = catalog.load(version)
    return facts_for(version, known.bases(known.resolve(path).target), options, {})


def ops(found, stage):
    return [each.op for each in found.ops(stage)]


def severities(body, devices=ON_ONE_GPU):
    return {finding.severity for finding in support.check(PREAMBLE + body, devices).findings}


@pytest.mark.parametrize("version", catalog.versions())
@pytest.mark.parametrize(
    "name",
    [
        *("layers.Dense", "layers.Conv3DTranspose", "layers.BatchNormalization", "layers.Embedding"),
        *("layers.LSTM", "layers.GRUCell", "layers.Flatten", "metrics.AUC", "optimizers.Adam"),
    ],
)
def test_every_version_records_the_common_classes(version, name):
    assert facts(f"tensorflow.keras.{name}", version).is_own


@pytest.mark.parametrize(("use_bias", "expected"), [(True, ["kernel", "bias"]), (False, ["kernel"])])
def test_an_option_takes_a_weight_away(use_bias, expected):
    assert [each.path for each in facts("keras.layers.Dense", use_bias=use_bias).weights()] == expected


@pytest.mark.parametrize(("momentum", "expected"), [(0.0, []), (0.9, ["momentum"])])
def test_any_positive_number_acts_as_the_one_that_was_tried(momentum, expected):
    assert facts("keras.optimizers.SGD", momentum=momentum).names("slot") == expected


@pytest.mark.parametrize(
    ("interpolation", "expected"),
    [("nearest", ["ResizeNearestNeighborGrad"]), ("bilinear", []), (Unknown("a method"), []), ("new", [])],
)
def test_an_op_is_replayed_only_if_it_is_certain(interpolation, expected):
    found = facts("tf_keras.layers.UpSampling2D", interpolation=interpolation)
    assert (ops(found, "training"), ops(found, "gradient")) == ([], expected)


def test_an_op_may_be_made_only_in_training():
    found = facts("keras.layers.RandomRotation")
    assert (ops(found, "inference"), ops(found, "training")) == ([], ["ImageProjectiveTransformV3"])


def test_the_layout_reaches_the_op():
    body = "tf_keras.layers.Conv2D(1, 1, data_format='channels_first')(tf.ones((1, 1, 2, 2)))"
    nodes = [
        node
        for run in support.trace(PREAMBLE + body, ON_ONE_GPU).executions
        for node in run.placement.devices
    ]
    assert any(node.op == "Conv2D" and node.attrs["data_format"] == "NCHW" for node in nodes)


@pytest.mark.parametrize(
    ("source", "expected"), [("load_model(other.path)", "error"), ("model_from_json(other.text)", "warning")]
)
def test_only_a_saved_model_is_sure_to_have_its_weights(source, expected):
    body = f"""
with tf.device("/cpu:0"):
    model = tf_keras.models.{source}
model.compile("sgd", "mse", jit_compile=True)
model.predict(other.data)
"""
    assert severities(body) == {expected}


def test_the_layers_of_a_loaded_model_may_keep_keras_from_compiling():
    body = """
with tf.device("/cpu:0"):
    model = keras.models.load_model("net.keras")
model.predict(other.data)
"""
    assert severities(body) == {"warning"}


@pytest.mark.parametrize("losses", ["[loss, 'mse']", "{'a': 'mse', 'b': loss}", "loss"])
def test_each_loss_of_a_model_with_several_outputs_is_called(losses):
    body = f"""
count = tf.Variable(0)
def loss(wanted, got):
    return got * tf.cast(count, tf.float32)
x = keras.Input((4,))
model = keras.Model(x, [keras.layers.Dense(1, name="a")(x), keras.layers.Dense(1, name="b")(x)])
model.compile("sgd", {losses}, jit_compile=True)
model.fit(other.data)
"""
    assert support.errors(PREAMBLE + body, ON_ONE_GPU) == ["xla-resource-conflict"]
