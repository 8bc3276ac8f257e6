# devices: cpu=1
import pickle

import tensorflow as tf

config = pickle.loads(pickle.dumps(tf.ConfigProto(allow_soft_placement=True)))
with tf.device("/gpu:0"):
    weights = tf.Variable(1.0)
with tf.Session(config=config) as session:
    session.run(weights.initializer)
