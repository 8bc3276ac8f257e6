import tensorflow as tf


def tower():
    loss = tf.reduce_mean(tf.layers.dense(tf.ones([2, 3]), 2))
    tf.summary.scalar("loss", loss)
    return loss
