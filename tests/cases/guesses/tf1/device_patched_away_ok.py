# devices: cpu=1
import contextlib
from unittest import mock

import tensorflow as tf

with mock.patch("tensorflow.device", lambda name: contextlib.suppress(KeyError)):
    with tf.device("/gpu:0"):
        weights = tf.Variable(1.0)
with tf.Session() as session:
    session.run(weights.initializer)
