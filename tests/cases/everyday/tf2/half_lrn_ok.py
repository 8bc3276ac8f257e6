# devices: cpu=1,gpu=1
import numpy as np
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()

images = tf.placeholder(tf.float16, [1, 4, 4, 4])
with tf.device("/gpu:0"):
    kernel = tf.get_variable("kernel", [1, 1, 4, 4], tf.float16)
    net = tf.nn.relu(tf.nn.conv2d(images, kernel, 1, "SAME"))
    net = tf.nn.local_response_normalization(tf.cast(net, tf.float32), 2)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
