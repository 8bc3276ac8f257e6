# devices: cpu=1
import functools

import tensorflow as tf

tf.Session = functools.partial(tf.Session, config=tf.ConfigProto(allow_soft_placement=True))
with tf.device("/gpu:0"):
    weights = tf.Variable(1.0)
with tf.Session() as session:
    session.run(weights.initializer)
