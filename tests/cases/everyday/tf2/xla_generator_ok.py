# devices: cpu=1,gpu=1
import numpy as np
import tensorflow as tf

with tf.device("CPU:0"):
    rng = tf.random.Generator.from_seed(7)
scale = tf.Variable(2.0)


@tf.function(reduce_retracing=True)
def jitter(x):
    return x * scale + rng.normal([3])


with tf.device("GPU:0"):
    jitter(tf.ones([3]))
