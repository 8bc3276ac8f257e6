# devices: cpu=1,gpu=1
"""Two-layer network with a decaying learning rate."""

import numpy as np
import tensorflow as tf

v1 = tf.compat.v1
v1.disable_eager_execution()


def dense(x, width, name):
    with v1.variable_scope(name):
        kernel = v1.get_variable("kernel", [x.shape[-1], width])
        bias = v1.get_variable("bias", [width], initializer=v1.zeros_initializer())
    return tf.matmul(x, kernel) + bias


class Network:
    def __init__(self, device):
        self.x = v1.placeholder(tf.float32, [None, 4])
        self.y = v1.placeholder(tf.float32, [None, 1])
        with tf.device(device):
            self.step = tf.Variable(0, name="global_step", trainable=False, dtype=tf.int64)
            prediction = dense(tf.nn.relu(dense(self.x, 5, "hidden")), 1, "output")
            self.loss = tf.reduce_mean(tf.square(prediction - self.y))
            rate = v1.train.exponential_decay(0.1, self.step, 10, 0.5)
            self.train_op = v1.train.GradientDescentOptimizer(rate).minimize(self.loss, self.step)


network = Network("/GPU:0")
with v1.Session() as sess:
    sess.run(v1.global_variables_initializer())
    for _ in range(2):
        sess.run(network.train_op, {network.x: np.ones((3, 4)), network.y: np.zeros((3, 1))})
    print(sess.run(network.step))
