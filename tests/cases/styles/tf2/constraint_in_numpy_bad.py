# devices: cpu=1,gpu=1
import keras
import numpy as np
import tensorflow as tf


class Simplex(keras.constraints.Constraint):
    def __call__(self, w):
        return tf.reshape(tf.numpy_function(lambda a: a / a.sum(), [w], tf.float32), w.shape)


model = keras.Sequential([keras.layers.Dense(1, kernel_constraint=Simplex())])
model.compile("sgd", "mse")
model.fit(np.ones((2, 2)), np.ones((2, 1)), verbose=0)
