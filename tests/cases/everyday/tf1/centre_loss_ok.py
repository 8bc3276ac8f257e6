# devices: cpu=1,gpu=2
"""Face-embedding head with running class centres."""

import tensorflow as tf

CLASSES, WIDTH = 5, 3


def update_centres(features, labels, centres, visits, alpha=0.5):
    with tf.colocate_with(centres):
        delta = alpha * (tf.gather(centres, labels) - features)
        moved = tf.scatter_sub(centres, labels, delta)
    with tf.colocate_with(visits):
        counted = tf.scatter_add(visits, labels, tf.ones([4]))
    return tf.group(moved, counted)


labels = tf.constant([0, 2, 2, 4], tf.int64)
with tf.device("/cpu:0"):
    visits = tf.Variable(tf.zeros([CLASSES]), trainable=False, name="visits")
with tf.device("/gpu:1"):
    centres = tf.Variable(tf.zeros([CLASSES, WIDTH]), trainable=False, name="centres")
with tf.device("/gpu:0"):
    features = tf.contrib.slim.fully_connected(tf.random_normal([4, 6]), WIDTH, scope="bottleneck")

loss = tf.reduce_mean(tf.square(features - tf.gather(centres, labels)))
with tf.control_dependencies([update_centres(features, labels, centres, visits)]):
    train_op = tf.train.GradientDescentOptimizer(0.1).minimize(loss)

with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(train_op)
    print(sess.run(visits))
