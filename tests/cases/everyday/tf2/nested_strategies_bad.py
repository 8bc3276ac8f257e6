# devices: cpu=1,gpu=2
import numpy as np
import tensorflow as tf

strategy = tf.distribute.MirroredStrategy()
with strategy.scope():
    model = tf.keras.Sequential([tf.keras.Input([3]), tf.keras.layers.Dense(1)])
model.compile("sgd", "mse", metrics=["mae"])
with tf.distribute.OneDeviceStrategy("/gpu:0").scope():
    with strategy.scope():
        head = tf.keras.layers.Dense(1)
