import tensorflow as tf
with tf.device("gpu:0"):
    tf.ones([2])
