# devices: cpu=1,gpu=1
import numpy as np
import tensorflow as tf


class Pick(tf.keras.callbacks.Callback):
    device = "unset"

    def on_epoch_end(self, epoch, logs=None):
        self.device = "/cpu:0"


pick = Pick()
m = tf.keras.Sequential([tf.keras.layers.Dense(1)])
m.compile("sgd", "mse", jit_compile=False)
m.fit(np.ones((2, 2)), np.ones((2, 1)), callbacks=[pick], verbose=0)
with tf.device(pick.device):
    tf.random.normal([2])
