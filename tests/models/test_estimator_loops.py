"""An estimator builds its graph again on each call, which alone is no reason to follow every epoch."""

from support import check

PROGRAM = """
import tensorflow as tf

def model_fn(features, mode):
    weight = tf.Variable(1.0)
    loss = weight * features
    return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=tf.train.get_global_step().assign_add(1))

def inputs_on(device):
    with tf.device(device):
        return tf.constant(1.0) + 1.0

config = tf.estimator.RunConfig(session_config=tf.ConfigProto())
estimator = tf.estimator.Estimator(model_fn, config=config)
"""


def checked(loop):
    return check(PROGRAM + loop, devices="cpu=1,gpu=1", tensorflow="1.15")


def test_many_epochs_hit_no_limit():
    report = checked("for _ in range(20_000):\n    estimator.train(lambda: inputs_on('/cpu:0'), steps=1)")
    assert (report.findings, report.incomplete, report.suspects) == ((), (), ())


def test_each_item_of_a_list_is_followed():
    loop = """
for device in ["/cpu:0"] * 40 + ["/gpu:1"]:
    estimator.train(lambda: inputs_on(device), steps=1)
"""
    assert [each.severity for each in checked(loop).findings] == ["error"]
