# devices: cpu=1,gpu=2
import numpy as np
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()

with tf.device("/gpu:1"):
    logits = tf.get_variable("logits", [2, 3])
    actions = tf.random.categorical(logits, 1)
    reward = tf.numpy_function(lambda a: a.astype(np.float32), [actions], tf.float32)
    loss = tf.debugging.check_numerics(tf.reduce_sum(reward * logits), "loss")
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(loss)
