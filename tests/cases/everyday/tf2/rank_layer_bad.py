# devices: cpu=1,gpu=1
"""Rank-normalise scores with NumPy inside a tf_keras layer."""

import numpy as np
import tensorflow as tf
import tf_keras

tf.config.set_soft_device_placement(False)


def ranks(scores):
    order = np.argsort(np.argsort(scores, axis=-1), axis=-1)
    return (order / order.shape[-1]).astype(np.float32)


class RankNormalise(tf_keras.layers.Layer):
    def call(self, scores):
        ranked = tf.numpy_function(ranks, [scores], tf.float32)
        return tf.reshape(ranked, tf.shape(scores))


class Ranker(tf_keras.Model):
    def __init__(self, device):
        super().__init__()
        self.compute_device = device
        self.score = tf_keras.layers.Dense(4)
        self.normalise = RankNormalise()

    def call(self, features):
        with tf.device(self.compute_device):
            return self.normalise(self.score(features))


ranker = Ranker("/GPU:0")
serve = tf.function(ranker)
print(serve(tf.random.normal([2, 3])).numpy())
