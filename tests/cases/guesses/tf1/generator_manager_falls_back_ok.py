# devices: cpu=1
import contextlib

import tensorflow as tf


@contextlib.contextmanager
def optional():
    try:
        yield
    except tf.errors.InvalidArgumentError:
        print("no GPU")


def measure(device):
    with tf.Graph().as_default(), tf.Session() as session, tf.device(device):
        return session.run(tf.ones([2]) * 2)


with optional():
    measure("/gpu:0")
print(measure("/cpu:0"))
