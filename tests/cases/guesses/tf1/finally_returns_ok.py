# devices: cpu=1
import tensorflow as tf


def attempt(device):
    result = None
    try:
        with tf.Graph().as_default(), tf.Session() as session, tf.device(device):
            result = session.run(tf.ones([2]) * 2)
    finally:
        return result  # noqa: B012


if attempt("/gpu:0") is None:
    attempt("/cpu:0")
