# devices: cpu=1,gpu=1
import tensorflow as tf

original = tf.keras.Sequential([tf.keras.layers.Dense(1, input_shape=(2,))])
model = tf.keras.Sequential.from_config(original.get_config())
with tf.distribute.MirroredStrategy().scope():
    model.compile("sgd", "mse")
