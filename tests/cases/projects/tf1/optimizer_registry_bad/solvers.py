import tensorflow as tf
from registry import register


@register
def make_ftrl(rate):
    return tf.train.FtrlOptimizer(rate)


@register
def make_adam(rate):
    return tf.train.AdamOptimizer(rate)
