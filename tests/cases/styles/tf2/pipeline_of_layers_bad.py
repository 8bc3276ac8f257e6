# devices: cpu=1,gpu=1
import keras
import numpy as np
import tensorflow as tf

prepare = keras.layers.Pipeline(
    [
        keras.layers.Rescaling(1 / 255),
        keras.layers.Resizing(2, 2, interpolation="lanczos3"),
    ]
)
tf.function(lambda x: prepare(x), jit_compile=True)(np.ones((1, 4, 4, 3), "float32"))
