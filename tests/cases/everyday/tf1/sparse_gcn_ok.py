# devices: cpu=1,gpu=1
import numpy as np
import tensorflow as tf

adj = tf.SparseTensor([[0, 1], [1, 0]], [1.0, 2.0], [2, 2])
normalised = tf.sparse.softmax(adj)
with tf.device("/gpu:0"):
    w = tf.get_variable("w", [2, 3])
    h = tf.sparse.sparse_dense_matmul(normalised, w)
    train = tf.train.AdamOptimizer().minimize(tf.reduce_sum(h))
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
