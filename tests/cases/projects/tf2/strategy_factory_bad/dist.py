import functools
import tensorflow as tf


def strategy():
    if len(tf.config.list_logical_devices("GPU")) > 1:
        return tf.distribute.MirroredStrategy()
    return tf.distribute.get_strategy()


def in_scope(fn):
    @functools.wraps(fn)
    def wrapper(*args, **kwargs):
        with strategy().scope():
            return fn(*args, **kwargs)

    return wrapper
