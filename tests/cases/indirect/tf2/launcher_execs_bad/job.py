import tensorflow as tf
with tf.device("gpu0"):
    tf.ones([2])
