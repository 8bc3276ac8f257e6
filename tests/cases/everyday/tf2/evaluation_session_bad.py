# devices: cpu=1,gpu=1
"""Train on the card, then score the checkpoint in a host-only session."""

import os
import tempfile

import tensorflow.compat.v1 as tf

tf.disable_eager_execution()


def build():
    with tf.device("/gpu:0"):
        theta = tf.get_variable("theta", [3], initializer=tf.ones_initializer())
        loss = tf.reduce_sum(tf.square(theta - [0.5, 1.5, 2.5]))
        train_op = tf.train.MomentumOptimizer(0.1, 0.5).minimize(loss)
    return loss, train_op, tf.train.Saver()


def session_config(use_gpu):
    config = tf.ConfigProto()
    if not use_gpu:
        config.device_count["GPU"] = 0
    return config


loss, train_op, saver = build()
with tempfile.TemporaryDirectory() as directory:
    with tf.Session(config=session_config(use_gpu=True)) as sess:
        sess.run(tf.global_variables_initializer())
        sess.run(train_op)
        checkpoint = saver.save(sess, os.path.join(directory, "theta"))

    with tf.Session(config=session_config(use_gpu=False)) as sess:
        saver.restore(sess, checkpoint)
        print("held-out loss", sess.run(loss))
