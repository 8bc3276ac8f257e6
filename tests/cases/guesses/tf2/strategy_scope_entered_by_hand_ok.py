# devices: cpu=1,gpu=2
import keras
import numpy as np
import tensorflow as tf

strategy = tf.distribute.MirroredStrategy()
tf.distribute.experimental_set_strategy(strategy)
model = keras.Sequential([keras.Input([2]), keras.layers.Dense(1)])
with strategy.scope():
    model.compile("sgd", "mse")
model.fit(np.ones([4, 2]), np.ones([4, 1]), verbose=0)
