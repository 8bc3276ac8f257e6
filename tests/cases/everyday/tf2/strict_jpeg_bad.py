# devices: cpu=1,gpu=1
import numpy as np
import tensorflow as tf

tf.config.set_soft_device_placement(False)
data = tf.io.encode_jpeg(tf.zeros([4, 4, 3], tf.uint8))


def load(raw):
    return tf.cast(tf.io.decode_jpeg(raw), tf.float32)


with tf.device("/GPU:0"):
    image = load(data)
    small = tf.image.resize(image, [2, 2])
