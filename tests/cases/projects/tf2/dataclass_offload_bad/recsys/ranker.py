import tensorflow as tf


class Ranker(tf.Module):
    def __init__(self, config):
        super().__init__()
        with tf.device(config.storage):
            self.table = tf.Variable(tf.ones([6, config.dim]))
        self.score = tf.function(self._score, jit_compile=config.xla)

    def _score(self, ids):
        return tf.reduce_sum(tf.gather(self.table, ids))
