# devices: cpu=1
import contextlib

import tensorflow as tf

with tf.device("/gpu:0"):
    weights = tf.Variable(1.0)
with contextlib.ExitStack() as stack:
    stack.enter_context(contextlib.suppress(tf.errors.OpError))
    tf.Session().run(weights.initializer)
with tf.Session(config=tf.ConfigProto(allow_soft_placement=True)) as session:
    session.run(weights.initializer)
