# devices: cpu=1
import tensorflow as tf


class Borrowed:
    device = "/cpu:0"

    def __init__(self):
        Borrowed.device = "/gpu:0"

    def __del__(self):
        Borrowed.device = "/cpu:0"


card = Borrowed()
del card
with tf.Graph().as_default(), tf.compat.v1.Session() as session, tf.device(Borrowed.device):
    session.run(tf.ones([2]) * 2)
