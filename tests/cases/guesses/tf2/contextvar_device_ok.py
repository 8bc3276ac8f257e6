# devices: cpu=1
import contextvars

import tensorflow as tf

device = contextvars.ContextVar("device", default="/gpu:0")
device.set("/cpu:0")
with tf.Graph().as_default(), tf.compat.v1.Session() as session, tf.device(device.get()):
    session.run(tf.ones([2]) * 2)
