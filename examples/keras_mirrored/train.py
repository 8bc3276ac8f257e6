"""Trains a classifier on every GPU. The model is made too early for the strategy to mirror it."""

import numpy as np
import tensorflow as tf
from tensorflow import keras

strategy = tf.distribute.MirroredStrategy()

model = keras.Sequential([keras.Input([16]), keras.layers.Dense(10)])
with strategy.scope():
    model.compile(keras.optimizers.Adam(), "mse")

model.fit(np.ones([64, 16]), np.ones([64, 10]))
