# devices: cpu=1,gpu=1
import keras
import tensorflow as tf

FIXED_NOISE = keras.random.normal((2, 2), seed=1)
tf.config.set_visible_devices([], "GPU")
tf.ones([1])
