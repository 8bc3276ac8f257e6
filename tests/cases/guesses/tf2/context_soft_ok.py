# devices: cpu=1,gpu=1
import tensorflow as tf
from tensorflow.python.eager import context

tf.config.set_soft_device_placement(False)
context.context().soft_device_placement = True
with tf.device("/gpu:0"):
    tf.strings.as_string(tf.constant(1.0))
