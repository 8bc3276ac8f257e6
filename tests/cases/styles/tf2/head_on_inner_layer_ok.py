# devices: cpu=1,gpu=1
import tensorflow as tf
from tensorflow.keras import layers


def pretrained():
    x = layers.Input((2,))
    return tf.keras.Model(x, layers.Dense(3, name="top")(layers.Dense(2, name="features")(x)))


with tf.distribute.MirroredStrategy().scope():
    base = pretrained()
    model = tf.keras.Model(base.input, layers.Dense(1)(base.get_layer("features").output))
    model.compile("sgd", "mse")
