# devices: cpu=1,gpu=1
import numpy as np
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()

x = tf.placeholder(tf.float64, [3, 3])
with tf.device("/gpu:0"):
    noise = tf.get_variable("noise", [], tf.float64, tf.ones_initializer())
    gram = tf.matmul(x, x, transpose_b=True) + noise * tf.eye(3, dtype=tf.float64)
    root = tf.linalg.cholesky(gram)
with tf.Session() as sess:
    sess.run(noise.initializer)
    sess.run(root, {x: np.eye(3)})
