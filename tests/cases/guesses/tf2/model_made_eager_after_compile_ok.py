# devices: cpu=1,gpu=1
import keras
import numpy as np
import tensorflow as tf


class Counting(keras.layers.Layer):
    def __init__(self):
        super().__init__()
        self.calls = tf.Variable(0, trainable=False)

    def call(self, inputs):
        self.calls.assign_add(1)
        return inputs


model = keras.Sequential([keras.Input([2]), Counting(), keras.layers.Dense(1)])
model.compile("sgd", "mse")
model.jit_compile = False
model.fit(np.ones([2, 2]), np.ones([2, 1]), verbose=0)
