"""A MirroredStrategy that is told to use NCCL in a graph. The verdicts are the referee's, with no GPU."""

import pytest

import support

START = """import tensorflow as tf
old = tf.contrib.distribute
GPUS = ["/gpu:0", "/gpu:1"]
def model(features, mode):
    loss = tf.reduce_sum(tf.layers.dense(features, 2))
    step = tf.train.AdamOptimizer().minimize(loss, tf.train.get_global_step())
    return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=step)
def train(strategy):
    estimator = tf.estimator.Estimator(model, config=tf.estimator.RunConfig(train_distribute=strategy))
    estimator.train(lambda: tf.data.Dataset.from_tensors(tf.ones([2, 2])).repeat(), steps=1)
"""
FAILS = {
    "by count": "train(old.MirroredStrategy(num_gpus=2, cross_device_ops=old.AllReduceCrossDeviceOps()))",
    "by name": "train(tf.distribute.MirroredStrategy(GPUS, tf.distribute.NcclAllReduce()))",
}
PLACES = {
    "its own choice": "train(old.MirroredStrategy(num_gpus=2))",
    "one device": "train(tf.distribute.MirroredStrategy(GPUS[:1], tf.distribute.NcclAllReduce()))",
    "no nccl": "train(tf.distribute.MirroredStrategy(GPUS, tf.distribute.ReductionToOneDevice()))",
}


@pytest.mark.parametrize("program", FAILS.values(), ids=FAILS)
def test_it_needs_a_gpu(program):
    assert support.errors(START + program, "cpu=1", "1.15") == ["no-kernel"]
    assert not support.errors(START + program, "cpu=1,gpu=2", "1.15")


@pytest.mark.parametrize("program", PLACES.values(), ids=PLACES)
def test_no_nccl_op_is_made(program):
    assert not support.errors(START + program, "cpu=1", "1.15")
