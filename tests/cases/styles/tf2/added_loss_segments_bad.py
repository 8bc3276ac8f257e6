# devices: cpu=1,gpu=1
import keras
import numpy as np
import tensorflow as tf


class Balance(keras.layers.Layer):
    def call(self, gates):
        experts = tf.sort(tf.argmax(gates, -1))
        load = tf.math.segment_mean(tf.reduce_max(gates, -1), experts)
        self.add_loss(tf.reduce_sum(tf.square(load)))
        return gates


model = keras.Sequential([keras.Input((2,)), keras.layers.Dense(2), Balance()])
model.compile("sgd", "mse")
model.fit(np.ones((2, 2)), np.ones((2, 2)), verbose=0)
