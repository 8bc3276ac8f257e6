# devices: cpu=1,gpu=1
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()
with tf.device("/device:*:0"):
    total = tf.constant(1.0) + tf.constant(2.0)

tf.Session().run(tf.no_op())
