# devices: cpu=1,gpu=1
import numpy as np
import tensorflow as tf

with tf.device("/device:GPU:0"):
    epoch = tf.Variable(0.0, trainable=False, name="epoch")
    w = tf.Variable(tf.ones([3]), name="w")
    rate = tf.train.exponential_decay(0.1, epoch, 10, 0.5)
    step = tf.train.MomentumOptimizer(rate, 0.9).minimize(tf.nn.l2_loss(w))
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(step)
