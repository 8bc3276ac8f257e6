# devices: cpu=1,gpu=1
import os

os.environ["TF_XLA_FLAGS"] = "--tf_xla_enable_xla_devices"
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()

with tf.device("/device:XLA_CPU:0"):
    total = tf.constant(1.0) + tf.constant(2.0)

tf.Session().run(tf.no_op())
