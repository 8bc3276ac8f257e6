# devices: cpu=1
import json

import tensorflow as tf

config = tf.ConfigProto()
for key, value in json.loads('{"allow_soft_placement": true}').items():
    setattr(config, key, value)
with tf.device("/gpu:0"):
    weights = tf.Variable(1.0)
with tf.Session(config=config) as session:
    session.run(weights.initializer)
