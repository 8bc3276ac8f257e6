# devices: cpu=1,gpu=1
import keras
import numpy as np
import tensorflow as tf

x = keras.Input((2,))
y = keras.ops.where(keras.ops.greater(x, 0), keras.ops.sin(x), keras.ops.zeros_like(x))
size = keras.ops.shape(x)[-1]
labels = keras.utils.to_categorical(np.array([0, 1]))
tf.config.experimental.set_memory_growth(tf.config.list_physical_devices("GPU")[0], True)
keras.Model(x, y)(np.ones((1, 2)))
