# devices: cpu=1,gpu=1
import functools

import keras
import numpy as np
import tensorflow as tf


def rank_score(y_true, y_pred, on_host):
    if on_host:
        return tf.reshape(tf.py_function(lambda a, b: tf.reduce_mean(a - b), [y_true, y_pred], tf.float32), [])
    return tf.reduce_mean(y_true - y_pred)


score = functools.partial(rank_score, on_host=False)
score.__name__ = "rank"
model = keras.Sequential([keras.layers.Dense(1)])
model.compile("sgd", "mse", metrics=[score])
model.fit(np.ones((2, 2)), np.ones((2, 1)), verbose=0)
