# devices: cpu=1,gpu=1
import numpy as np
import tensorflow as tf


def tower(index, batch):
    with tf.device("/gpu:%d" % index):
        return tf.reduce_sum(tf.constant(batch))


losses = list(map(tower, range(4), np.array_split(np.ones(4, "float32"), np.ones(1).size)))
tf.Session().run(losses)
