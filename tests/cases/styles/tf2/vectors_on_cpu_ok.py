# devices: cpu=1,gpu=1
import keras
import numpy as np
import tensorflow as tf

with tf.device("GPU"):
    table = tf.constant(np.ones((4, 2), "float32"))
    vectors = keras.Variable(table, trainable=False)


class Lookup(keras.layers.Layer):
    def call(self, ids):
        return keras.ops.take(vectors, ids, axis=0)


model = keras.Sequential([keras.Input((1,), dtype="int32"), Lookup()])
model.predict(np.zeros((2, 1), "int32"), verbose=0)
