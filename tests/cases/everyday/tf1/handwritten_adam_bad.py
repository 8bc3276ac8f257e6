# devices: cpu=1,gpu=1
"""An Adam variant that keeps explicit moment variables."""

import tensorflow as tf
from tensorflow.python.training import training_ops


def moment(variable, suffix, device):
    with tf.device(device):
        return tf.get_variable(
            variable.op.name + "/" + suffix,
            variable.shape,
            initializer=tf.zeros_initializer(),
            trainable=False,
            use_resource=True,
        )


def adam_updates(loss, variables, rate=0.01):
    updates = []
    for variable, grad in zip(variables, tf.gradients(loss, variables)):
        home = "/cpu:0"
        m, v = moment(variable, "m", home), moment(variable, "v", home)
        updates.append(
            training_ops.resource_apply_adam(
                variable.handle, m.handle, v.handle, 0.0, 0.0, rate, 0.9, 0.999, 1e-8, grad
            )
        )
    return tf.group(*updates)


with tf.device("/gpu:0"), tf.variable_scope("probe", use_resource=True):
    loss = tf.reduce_mean(tf.square(tf.layers.dense(tf.ones([2, 4]), 2) - 1.0))
train_op = adam_updates(loss, tf.trainable_variables())

with tf.Session(config=tf.ConfigProto(allow_soft_placement=True)) as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(train_op)
