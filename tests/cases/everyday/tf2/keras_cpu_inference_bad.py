# devices: cpu=1,gpu=1
import numpy as np
import tensorflow as tf

model = tf.keras.Sequential([tf.keras.Input([3]), tf.keras.layers.Dense(2)])
infer = tf.function(model, jit_compile=True)
with tf.device("/CPU:0"):
    infer(tf.ones([2, 3]))
