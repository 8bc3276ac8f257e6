# devices: cpu=1,gpu=1
import numpy as np
import tensorflow as tf

with tf.device("/cpu:0"):
    w = tf.get_variable("proj_w", [20, 4])
    b = tf.get_variable("proj_b", [20])
    labels = tf.constant([[1], [5]], tf.int64)
with tf.device("/gpu:0"):
    hidden = tf.layers.dense(tf.ones([2, 3]), 4)
    loss = tf.nn.sampled_softmax_loss(w, b, labels, hidden, 3, 20)
config = tf.ConfigProto()
config.allow_soft_placement = True
with tf.Session(config=config) as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(loss)
