"""A momentum update, written without an optimizer."""

import tensorflow.compat.v1 as tf


def apply_momentum(variable, gradient):
    velocity = tf.Variable(tf.zeros(variable.shape), name="velocity", trainable=False)
    return tf.raw_ops.ResourceApplyMomentum(
        var=variable.handle, accum=velocity.handle, lr=0.1, grad=gradient, momentum=0.9
    )
