# devices: cpu=1,gpu=1
import keras
import numpy as np
import tensorflow as tf

windows = keras.utils.timeseries_dataset_from_array(np.ones((8, 1)), None, sequence_length=2)
for gpu in tf.config.list_physical_devices("GPU"):
    tf.config.experimental.set_memory_growth(gpu, True)
tf.ones([1])
