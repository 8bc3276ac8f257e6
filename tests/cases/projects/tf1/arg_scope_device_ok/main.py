# devices: cpu=1,gpu=1
import tensorflow as tf
from scopes import defaults
import blocks

with tf.device("/gpu:0"):
    with defaults(device="/cpu:0"):
        w = blocks.weight("w", [2, 2])
        updates = blocks.counter("updates")
    y = tf.matmul(w, w)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(y)
