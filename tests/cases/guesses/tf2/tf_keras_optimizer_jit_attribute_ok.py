# devices: cpu=1,gpu=2
import os
import numpy as np
import tensorflow as tf
import keras
import tf_keras

x, y = np.ones((4, 4), "float32"), np.ones((4, 1), "float32")
with tf.device("/cpu:0"):
    model = tf_keras.Sequential([tf_keras.Input((4,)), tf_keras.layers.Dense(1)])
opt = tf_keras.optimizers.Adam()
opt.jit_compile = False
model.compile(opt, "mse")
model.fit(x, y, verbose=0)
