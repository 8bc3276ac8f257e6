# devices: cpu=1,gpu=1
import numpy as np
import tensorflow as tf

ids = tf.placeholder(tf.int32, [None])
with tf.device("/gpu:0"):
    table = tf.get_variable("table", [10, 4])
    loss = tf.reduce_sum(tf.square(tf.nn.embedding_lookup(table, ids)))
train = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(train, {ids: [1, 2]})
