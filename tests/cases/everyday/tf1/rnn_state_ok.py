# devices: cpu=1,gpu=2
import numpy as np
import tensorflow as tf

x = tf.placeholder(tf.float32, [2, 4, 3])
n = tf.placeholder(tf.int32, [2])
with tf.device("/gpu:1"):
    cell = tf.nn.rnn_cell.GRUCell(5)
    out, state = tf.nn.dynamic_rnn(cell, x, dtype=tf.float32)
    tf.add_to_collection(tf.GraphKeys.ACTIVATIONS, state)
last = tf.gather_nd(out, tf.stack([tf.range(2), n - 1], axis=1))
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
