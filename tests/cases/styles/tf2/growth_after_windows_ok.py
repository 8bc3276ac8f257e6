# devices: cpu=1,gpu=1
import keras
import numpy as np
import tensorflow as tf

windows = keras.utils.pad_sequences([[1], [1, 2]])
for gpu in tf.config.list_physical_devices("GPU"):
    tf.config.experimental.set_memory_growth(gpu, True)
tf.ones([1])
