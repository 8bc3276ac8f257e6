import tensorflow as tf
from scopes import scoped


@scoped
def weight(name, shape, device=""):
    with tf.device(device):
        return tf.get_variable(name, shape)


@scoped
def counter(name, device=""):
    with tf.device(device):
        return tf.Variable(0, name=name, trainable=False)
