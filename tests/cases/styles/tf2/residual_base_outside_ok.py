# devices: cpu=1,gpu=1
import tensorflow as tf
from tensorflow.keras import Input, Model, layers


def residual():
    x = Input((2,))
    return Model(x, layers.Dense(3)(layers.add([x, layers.Dense(2)(x)])))


strategy = tf.distribute.MirroredStrategy()
with strategy.scope():
    base = residual()
    tuned = Model(base.input, layers.Dense(1)(base.layers[-2].output))
    tuned.compile("adam", "mse")
