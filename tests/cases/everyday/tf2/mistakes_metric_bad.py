# devices: cpu=1,gpu=1
"""Train a classifier and track how many examples it gets wrong."""

import keras
import numpy as np
import tensorflow as tf


class Mistakes(keras.metrics.Metric):
    def __init__(self, name="mistakes", **kwargs):
        super().__init__(name=name, **kwargs)
        self.count = self.add_weight(name="count", shape=(), initializer="zeros", dtype="int32")

    def update_state(self, y_true, y_pred, sample_weight=None):
        truth = tf.cast(tf.reshape(y_true, [-1]), tf.int64)
        wrong = tf.not_equal(truth, tf.argmax(y_pred, axis=-1))
        self.count.assign_add(tf.reduce_sum(tf.cast(wrong, self.count.dtype)))

    def result(self):
        return tf.cast(self.count, tf.float32)


def build(classes):
    model = keras.Sequential(
        [keras.Input((5,)), keras.layers.Dense(8, activation="relu"), keras.layers.Dense(classes)]
    )
    model.compile(
        optimizer=keras.optimizers.Adam(1e-2),
        loss=keras.losses.SparseCategoricalCrossentropy(from_logits=True),
        metrics=[Mistakes()],
    )
    return model


x = np.random.rand(16, 5).astype("float32")
y = np.random.randint(0, 3, 16)
print(build(3).fit(x, y, batch_size=8, verbose=0).history)
