# devices: cpu=1
import os

import tensorflow as tf


def tower(index):
    with tf.device("/gpu:%d" % index):
        return tf.Variable(1.0)


cards = [name for name in os.listdir("/dev") if name.startswith("nvidia") and name[-1].isdigit()]
towers = [tower(index) for index, _ in enumerate(cards)]
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
