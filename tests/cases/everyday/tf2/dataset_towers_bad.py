# devices: cpu=1,gpu=2
"""Each tower pulls its own batch from a shared input pipeline."""

import numpy as np
import tensorflow.compat.v1 as tf

tf.disable_v2_behavior()


def make_iterator():
    rows = np.random.rand(16, 3).astype(np.float32)
    dataset = tf.data.Dataset.from_tensor_slices(rows).shuffle(16).repeat().batch(4)
    return tf.data.make_initializable_iterator(dataset)


def tower(batch):
    with tf.variable_scope("pca", reuse=tf.AUTO_REUSE):
        basis = tf.get_variable("basis", [3, 2])
    rebuilt = tf.matmul(tf.matmul(batch, basis), basis, transpose_b=True)
    return tf.reduce_mean(tf.square(rebuilt - batch))


devices = ["/gpu:0", "/gpu:1"]
with tf.device(devices[0]):
    iterator = make_iterator()

losses = []
for device in devices:
    batch = iterator.get_next()
    with tf.device(device):
        losses.append(tower(batch))
train_op = tf.train.AdamOptimizer(0.01).minimize(tf.add_n(losses) / len(losses))

with tf.Session() as sess:
    sess.run([tf.global_variables_initializer(), iterator.initializer])
    sess.run(train_op)
