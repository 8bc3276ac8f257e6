# devices: cpu=1,gpu=1
import numpy as np
import tensorflow as tf


class Trainer(tf.Module):
    def __init__(self):
        self.w = tf.Variable(tf.ones([3]))
        self.seen = tf.Variable(0, dtype=tf.int64)

    @tf.function(jit_compile=True)
    def step(self, x):
        self.seen.assign_add(1)
        return self.w.assign_sub(0.1 * x)


trainer = Trainer()
trainer.step(tf.ones([3]))
