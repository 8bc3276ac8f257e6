# devices: cpu=1
import numpy as np
import tensorflow as tf


def recurrent(units, fused):
    cls = tf.compat.v1.keras.layers.CuDNNGRU if fused else tf.keras.layers.GRU
    return tf.keras.layers.Bidirectional(cls(units))


fused = tf.test.is_built_with_cuda()
model = tf.keras.Sequential([tf.keras.layers.Embedding(5, 2), recurrent(2, fused)])
model.predict(np.ones((1, 3)))
