# devices: cpu=1,gpu=1
"""Regression with Polyak averaging and a checkpoint at the end."""

import os
import tempfile

import tensorflow as tf


class Experiment(object):
    def __init__(self, device, decay=0.9):
        self.graph = tf.Graph()
        with self.graph.as_default():
            with tf.device(device):
                x = tf.random_normal([4, 3])
                w = tf.Variable(tf.zeros([3, 1]), name="w")
                b = tf.Variable(tf.zeros([1]), name="b")
                self.loss = tf.reduce_mean(tf.square(tf.matmul(x, w) + b - 1.0))
                update = tf.train.RMSPropOptimizer(0.01).minimize(self.loss)
                averages = tf.train.ExponentialMovingAverage(decay)
                with tf.control_dependencies([update]):
                    self.train_op = averages.apply([w, b])
            self.status = tf.Variable("fresh", trainable=False, name="status")
            self.finish = tf.assign(self.status, "trained")
            self.saver = tf.train.Saver(max_to_keep=1)
            self.init = tf.global_variables_initializer()

    def train(self, directory, steps):
        with tf.Session(graph=self.graph) as sess:
            sess.run(self.init)
            for _ in range(steps):
                sess.run(self.train_op)
            sess.run(self.finish)
            return self.saver.save(sess, os.path.join(directory, "model"))


with tempfile.TemporaryDirectory() as directory:
    Experiment("/gpu:0").train(directory, 2)
