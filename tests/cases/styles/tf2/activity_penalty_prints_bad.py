# devices: cpu=1,gpu=1
import keras
import numpy as np
import tensorflow as tf


def sparsity(activations):
    rate = tf.reduce_mean(activations)
    tf.print("firing rate", rate)
    return tf.abs(rate - 0.05)


model = keras.Sequential([keras.layers.Dense(2, "sigmoid", activity_regularizer=sparsity)])
model.compile("sgd", "mse")
model.fit(np.ones((2, 2)), np.ones((2, 2)), verbose=0)
