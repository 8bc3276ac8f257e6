# devices: cpu=1,gpu=2
import tensorflow as tf


class Detector:
    def __init__(self, n_gpus):
        self.n_gpus = n_gpus

    def tower(self):
        with tf.compat.v1.variable_scope("net", reuse=tf.compat.v1.AUTO_REUSE):
            w = tf.compat.v1.get_variable("w", [4, 2])
        return tf.reduce_sum(tf.matmul(tf.ones([3, 4]), w))

    def build(self):
        losses = []
        for i in range(self.n_gpus):
            setter = tf.compat.v1.train.replica_device_setter(
                ps_tasks=1, ps_device="/cpu:0", worker_device="/gpu:{}".format(i)
            )
            with tf.compat.v1.device(setter):
                losses.append(self.tower())
        return tf.add_n(losses)


with tf.Graph().as_default():
    total = Detector(n_gpus=2).build()
    with tf.compat.v1.Session() as sess:
        sess.run(tf.compat.v1.global_variables_initializer())
        print(sess.run(total))
