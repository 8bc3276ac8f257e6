import tensorflow as tf


def build(ids):
    losses = []
    for i in ids:
        with tf.device("/gpu:%d" % i), tf.variable_scope("net", reuse=tf.AUTO_REUSE):
            losses.append(tf.nn.l2_loss(tf.layers.dense(tf.ones([2, 3]), 1, name="fc")))
    return tf.train.AdamOptimizer().minimize(tf.add_n(losses))
