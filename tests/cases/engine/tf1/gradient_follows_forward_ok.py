# devices: cpu=1,gpu=1
import numpy as np
import tensorflow as tf


@tf.custom_gradient
def clipped(x):
    def backward(dy):
        limited = tf.py_func(lambda g: np.clip(g, -1.0, 1.0), [dy], tf.float32)
        return tf.reshape(limited, tf.shape(x))

    return tf.identity(x), backward


with tf.device("/gpu:0"):
    w = tf.get_variable("w", [3], initializer=tf.ones_initializer())
    loss = tf.reduce_sum(tf.square(clipped(w * 2.0)))

optimizer = tf.train.GradientDescentOptimizer(0.1)
train_op = optimizer.minimize(loss, colocate_gradients_with_ops=False)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(train_op)
