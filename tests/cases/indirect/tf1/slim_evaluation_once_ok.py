# devices: cpu=1,gpu=1
import tempfile
import tensorflow as tf
slim = tf.contrib.slim
with tf.device("/gpu:0"):
    y = slim.fully_connected(tf.ones([1, 2]), 2)
tf.contrib.training.train(tf.train.get_or_create_global_step().assign_add(1), tempfile.mkdtemp(), hooks=[tf.train.StopAtStepHook(1)])
