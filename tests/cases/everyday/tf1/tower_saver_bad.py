# devices: cpu=1,gpu=2
import numpy as np
import tensorflow as tf

with tf.device("/gpu:1"):
    y = tf.layers.conv2d(tf.ones([1, 4, 4, 1]), 2, 3)
    init = tf.global_variables_initializer()
    saver = tf.train.Saver(max_to_keep=2)
with tf.Session() as sess:
    sess.run(init)
    sess.run(y)
