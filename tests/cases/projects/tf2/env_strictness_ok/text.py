import tensorflow as tf


def lengths(words):
    words = tf.constant(words)
    with tf.device("/GPU:0"):
        return tf.strings.length(tf.strings.lower(words))
