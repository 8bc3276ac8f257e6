# devices: cpu=1,gpu=1
import numpy as np
import tensorflow as tf

tf.config.set_soft_device_placement(False)


@tf.function
def score(raw):
    with tf.device("/GPU:0"):
        with tf.name_scope("parse"):
            x = tf.strings.to_number(tf.strings.strip(raw))
        return tf.nn.softmax(x)


score(tf.constant([" 1.0", "2.5 "]))
