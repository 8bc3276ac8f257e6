import functools
import tensorflow as tf

compiled = functools.partial(tf.function, jit_compile=True)


class Shard(tf.Module):
    def __init__(self, device):
        super().__init__()
        with tf.device(device):
            self.w = tf.Variable(tf.eye(2))

    @compiled
    def __call__(self, x):
        return tf.matmul(x, self.w)
