# devices: cpu=1,gpu=1
import numpy as np
import tensorflow as tf

x = tf.placeholder(tf.float32, [None, 2])
with tf.device("/gpu:0"):
    w = tf.get_variable("w", [2, 2])
    y = tf.matmul(x, w)
    y = tf.verify_tensor_all_finite(y, "activations")
with tf.Session() as sess:
    sess.run(w.initializer)
    sess.run(y, {x: [[1, 2]]})
