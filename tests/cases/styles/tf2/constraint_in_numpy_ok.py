# devices: cpu=1,gpu=1
import keras
import numpy as np
import tensorflow as tf


class Simplex(keras.constraints.Constraint):
    def __call__(self, w):
        return w / tf.reduce_sum(w)


model = keras.Sequential([keras.layers.Dense(1, kernel_constraint=Simplex())])
model.compile("sgd", "mse")
model.fit(np.ones((2, 2)), np.ones((2, 1)), verbose=0)
