# devices: cpu=1
import tensorflow as tf


def has_gpu():
    with tf.Graph().as_default():
        with tf.device("/gpu:0"):
            probe = tf.constant(1.0) + 1
        try:
            with tf.Session() as session:
                session.run(probe)
        except Exception as error:
            print(error)
            return False
    return True


with tf.device("/gpu:0" if has_gpu() else "/cpu:0"):
    weights = tf.Variable(1.0)
with tf.Session() as session:
    session.run(weights.initializer)
