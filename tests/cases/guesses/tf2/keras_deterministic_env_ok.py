# devices: cpu=1,gpu=1
import os

os.environ["TF_DETERMINISTIC_OPS"] = "1"
import numpy as np
import tensorflow as tf
import keras

with tf.device("/cpu:0"):
    model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(1)])
x = np.ones((4, 4), "float32")
model.predict(x, verbose=0)
