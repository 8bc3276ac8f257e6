"""Which runs of a session reach an op that has its channels first. The verdicts are the referee's."""

import pytest

import support

START = """import numpy as np, tensorflow as tf
slim = tf.contrib.slim
x = tf.placeholder_with_default(tf.ones([2, 2, 4, 4]), [2, 2, 4, 4])
flag = tf.placeholder_with_default(False, [])
FIRST = {"data_format": "channels_first"}
def conv(x): return tf.layers.conv2d(x, 2, 1, **FIRST)
def train(y): return tf.train.GradientDescentOptimizer(1.0).minimize(tf.reduce_sum(tf.square(y)))
def start():
    session = tf.Session()
    session.run(tf.global_variables_initializer())
    return session
"""
SLIM = "with slim.arg_scope([slim.{0}], data_format='NCHW'): y = slim.{0}(x, {1})\nstart().run(y)"
STOPS = "y = conv(x)\ns = start()\nboss = tf.train.Coordinator()\n"
NN = "y = tf.nn.{}\nstart().run(y)"
NAMED = "y = tf.identity(conv(x), name='y')\n"
ESTIMATOR = """def model(features, mode):
    y = conv(features)
    return tf.estimator.EstimatorSpec(mode, {"x": features, "y": y}, tf.reduce_sum(y), train(y))
def data(): return tf.data.Dataset.from_tensors(tf.ones([2, 2, 4, 4]))
estimator = tf.estimator.Estimator(model)
"""
FAILS = {
    "nn conv1d": NN.format("conv1d(x[0], tf.ones([1, 4, 2]), 1, 'SAME', data_format='NCW')"),
    "nn convolution": NN.format("convolution(x, tf.ones([1, 1, 2, 2]), 'SAME', data_format='NCHW')"),
    "nn pool": NN.format("pool(x, [2, 2], 'AVG', 'SAME', data_format='NCHW')"),
    "nn space to depth": NN.format("space_to_depth(x, 2, data_format='NCHW')"),
    "fetched by name": NAMED + "start().run('y:0', {x.name: np.ones([2, 2, 4, 4])})",
    "keras function": "tf.keras.backend.function([x], [conv(x)])([np.ones([2, 2, 4, 4])])",
    "estimator trains": ESTIMATOR + "estimator.train(data, steps=1)",
    "estimator evaluates": ESTIMATOR + "estimator.evaluate(data)",
    "estimator predicts": ESTIMATOR + "list(estimator.predict(data))",
    "convolution": SLIM.format("conv2d", "2, 1"),
    "separable": SLIM.format("separable_conv2d", "2, 1"),
    "max pool": SLIM.format("max_pool2d", "2"),
    "average pool": SLIM.format("avg_pool2d", "2"),
    "batch norm": SLIM.format("batch_norm", ""),
    "one dimension": "y = slim.conv1d(x[0], 2, 1, data_format='NCW')\nstart().run(y)",
    "three dimensions": "y = slim.conv3d(x[None], 2, 1, data_format='NCDHW')\nstart().run(y)",
    "only the training op": "step = train(conv(x))\nstart().run(step)",
    "first pass": STOPS + "for _ in range(2):\n    if boss.should_stop(): break\n    s.run(y)",
}
PLACES = {
    "nn channels last": NN.format("convolution(x, tf.ones([1, 1, 4, 2]), 'SAME', data_format='NHWC')"),
    "estimator predicts another key": ESTIMATOR + "list(estimator.predict(data, ['x']))",
    "channels last": "y = slim.max_pool2d(slim.conv2d(x, 2, 1), 2)\nstart().run(y)",
    "not fused": SLIM.format("batch_norm", "fused=False"),
    "never run": "y = slim.conv2d(x, 2, 1, data_format='NCHW')\nstart().run(x)",
    "fed": "y = conv(x)\nstart().run(y * 2, {y: np.ones([2, 2, 4, 4])})",
    "fed by name": "y = conv(x)\nstart().run(y * 2, {y.name: np.ones([2, 2, 4, 4])})",
    "other branch": "def head(): return tf.layers.dense(tf.stop_gradient(conv(x)), 4)\n"
    "step = train(tf.cond(flag, head, lambda: x))\nstart().run(step)",
    "transposed": SLIM.format("conv2d_transpose", "2, 1"),
    "transposed layer": "y = tf.layers.conv2d_transpose(x, 2, 1, **FIRST)\nstart().run(y)",
    "depthwise layer": "y = tf.keras.layers.DepthwiseConv2D(1, **FIRST)(x)\nstart().run(y)",
    "stopped": STOPS + "boss.request_stop()\nif not boss.should_stop(): s.run(y)",
}


@pytest.mark.parametrize("program", FAILS.values(), ids=FAILS)
def test_a_cpu_refuses_it(program):
    assert support.errors(START + program, "cpu=1", "1.15") == ["no-kernel"]
    assert not support.errors(START + program, "cpu=1,gpu=1", "1.15")


@pytest.mark.parametrize("program", PLACES.values(), ids=PLACES)
def test_no_cpu_runs_it(program):
    assert not support.errors(START + program, "cpu=1", "1.15")


def test_an_unknown_limit_on_gpus_adds_none():
    program = START + "config = tf.ConfigProto(device_count={'GPU': int(input())})\n"
    program += "tf.Session(config=config).run(conv(x))"
    assert support.errors(program, "cpu=1", "1.15") == ["no-kernel"]
    assert not support.errors(program, "cpu=1,gpu=1", "1.15")


def test_unseen_code_may_need_it():
    report = support.check(START + "import zoo\ny = zoo.head(conv(x)) + x\nstart().run(y)", "cpu=1", "1.15")
    assert [(each.rule, each.severity) for each in report.findings] == [("no-kernel", "warning")]
