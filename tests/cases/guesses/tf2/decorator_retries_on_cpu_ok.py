# devices: cpu=1,gpu=1
import functools

import tensorflow as tf

tf.config.set_soft_device_placement(False)


def with_cpu_fallback(function):
    @functools.wraps(function)
    def attempt(*arguments):
        try:
            with tf.device("/gpu:0"):
                return function(*arguments)
        except (tf.errors.InvalidArgumentError, tf.errors.NotFoundError, RuntimeError):
            with tf.device("/cpu:0"):
                return function(*arguments)

    return attempt


@with_cpu_fallback
def shout(words):
    return tf.strings.upper(words)


print(shout(["a"]))
