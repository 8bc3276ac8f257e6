import tensorflow as tf


def lazy(fn):
    key = "_" + fn.__name__

    @property
    def getter(self):
        if not hasattr(self, key):
            with tf.variable_scope(fn.__name__):
                setattr(self, key, fn(self))
        return getattr(self, key)

    return getter


class Model:
    @lazy
    def logits(self):
        return tf.layers.dense(tf.ones([1, 2]), 2)
