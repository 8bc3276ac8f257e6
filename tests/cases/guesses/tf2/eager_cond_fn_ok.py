# devices: cpu=1,gpu=1
import tensorflow as tf

tf.config.set_soft_device_placement(False)


def big():
    with tf.device("/gpu:1"):
        return tf.random.normal([2])


tf.cond(tf.constant(False), big, lambda: tf.zeros([2]))
tf.while_loop(lambda x: tf.reduce_sum(x) > 5, lambda x: [big()], [tf.zeros([2])])
