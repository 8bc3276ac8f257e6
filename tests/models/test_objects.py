"""The models of Keras, `tf.Module`, `tf.distribute`, `tf.layers` and slim."""

import pytest

import support
from models.object_programs import TOPICS, assert_agrees, programs, recorded_outcomes

RECORDED = [
    pytest.param(programs(topic)[name], outcome, id=f"{topic}/{name}")
    for topic in TOPICS
    for name, outcome in recorded_outcomes(topic).items()
    if outcome is not None  # TensorFlow stopped for a reason other than placement.
]
BUILT_ON_THE_CPU = """
    import os
    {setting}
    import tensorflow as tf
    with tf.device("/cpu:0"):
        model = tf.keras.Sequential([tf.keras.Input((4,)), {layer}])
    model.predict(load())
"""


def built_on_the_cpu(setting="", layer="tf.keras.layers.Dense(1)"):
    return BUILT_ON_THE_CPU.format(setting=setting, layer=layer)


@pytest.mark.parametrize(("program", "outcome"), RECORDED)
def test_agrees_with_the_record(program, outcome):
    assert_agrees(program, outcome)


@pytest.mark.parametrize("topic", TOPICS)
def test_every_program_is_recorded(topic):
    assert recorded_outcomes(topic).keys() == programs(topic).keys()


@pytest.mark.parametrize(
    ("devices", "expected"), [("cpu=1,gpu=1", ["xla-resource-conflict"]), ("cpu=1", []), (None, [])]
)
def test_keras_compiles_by_itself_only_where_there_is_a_gpu(devices, expected):
    assert support.errors(built_on_the_cpu(), devices) == expected


@pytest.mark.parametrize(
    "setting",
    [
        'os.environ["TF_USE_LEGACY_KERAS"] = "1"',
        'os.environ["KERAS_BACKEND"] = "jax"',
        'os.environ["CUDA_VISIBLE_DEVICES"] = ""',
    ],
)
def test_the_environment_can_keep_keras_from_compiling(setting):
    assert support.errors(built_on_the_cpu(setting), "cpu=1,gpu=1") == []


def test_an_unknown_layer_may_keep_keras_from_compiling():
    program = built_on_the_cpu("import addons", "tf.keras.layers.Dense(1), addons.Layer()")
    assert support.errors(program, "cpu=1,gpu=1") == []


@pytest.mark.parametrize(
    ("strategy", "expected"),
    [
        ("tf.distribute.MirroredStrategy()", ["scope-misuse"]),
        ("tf.distribute.TPUStrategy(cluster.resolver())", []),
        ("tf.distribute.MultiWorkerMirroredStrategy()", ["scope-misuse"]),
        ("tf.distribute.ParameterServerStrategy(cluster.resolver())", ["scope-misuse"]),
        ("tf.distribute.MirroredStrategy(cluster.devices())", ["scope-misuse"]),
        ("cluster.strategy()", []),
    ],
)
def test_only_a_strategy_of_a_known_class_can_give_an_error(strategy, expected):
    program = f"""
        import tensorflow as tf
        import cluster
        strategy = {strategy}
        outside = tf.Variable(1.0)
        with strategy.scope():
            inside = tf.Variable(1.0)
            with strategy.extended.colocate_vars_with(outside):
                slot = tf.Variable(0.0)
    """
    assert support.errors(program, "cpu=1,gpu=2") == expected


@pytest.mark.parametrize(
    ("scope", "device"),
    [('[slim.model_variable], device="/cpu:0"', "CPU:0"), ("[slim.conv2d]", "GPU:1"), ("nets.scope()", None)],
)
def test_an_arg_scope_of_tf_slim_chooses_the_device_of_weights(scope, device):
    program = f"""
        import tensorflow.compat.v1 as tf
        import tf_slim as slim
        import nets
        tf.disable_v2_behavior()
        with tf.device("/gpu:1"), slim.arg_scope({scope}):
            slim.conv2d(tf.ones([1, 4, 4, 1]), 2, 1)
        tf.Session().run(tf.no_op())
    """
    assert support.placed(program, "cpu=1,gpu=2")["Conv/weights"] == device
