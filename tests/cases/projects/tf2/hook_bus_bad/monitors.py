import tensorflow.compat.v1 as tf


def histogram(key):
    return lambda tensors: tf.summary.histogram(key, tensors[key])
