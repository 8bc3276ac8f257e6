# devices: cpu=1,gpu=2
import numpy as np
import tensorflow as tf

with tf.device("/gpu:0"):
    a = tf.get_variable("a", [2], use_resource=True)
with tf.device("/gpu:1"):
    b = tf.get_variable("b", [2], use_resource=True)
    moment = tf.get_variable("moment", [2], use_resource=True)
update = tf.raw_ops.ResourceApplyMomentum(var=a.handle, accum=moment.handle, lr=0.1, grad=a - b, momentum=0.9)
with tf.Session() as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(update)
