# devices: cpu=1,gpu=1
"""Feed a small network from a shuffling queue."""

import numpy as np
import tensorflow as tf

BATCH = 4


def make_inputs():
    rows = tf.placeholder(tf.float32, [None, 3])
    queue = tf.RandomShuffleQueue(32, 0, [tf.float32], shapes=[[3]], name="examples")
    return rows, queue.enqueue_many([rows]), queue.dequeue_many(BATCH)


def make_model(batch):
    code = tf.layers.dense(batch, 2, tf.tanh, name="encode")
    return tf.reduce_mean(tf.squared_difference(tf.layers.dense(code, 3, name="decode"), batch))


def build(device):
    rows, fill, batch = make_inputs()
    with tf.device(device):
        loss = make_model(batch)
        train_op = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
    return rows, fill, train_op


rows, fill, train_op = build("/gpu:0")
config = tf.ConfigProto()
config.gpu_options.allow_growth = True
with tf.Session(config=config) as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(fill, {rows: np.random.rand(2 * BATCH, 3)})
    for _ in range(2):
        sess.run(train_op)
