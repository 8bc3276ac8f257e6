# devices: cpu=1,gpu=1
import numpy as np
import tensorflow as tf
from tensorflow.keras import Input, Model, layers

low = Input((4, 4, 1))
skip = tf.image.resize(low, (8, 8), method=tf.image.ResizeMethod.BILINEAR)
model = Model(low, skip + layers.Dense(1)(skip))
model.compile("sgd", "mae", jit_compile=True)
model.fit(np.ones((2, 4, 4, 1)), np.ones((2, 8, 8, 1)), verbose=0)
