# devices: cpu=1,gpu=1
import keras
import tensorflow as tf

keras.utils.set_random_seed(1)
tf.config.set_visible_devices([], "GPU")
tf.ones([1])
