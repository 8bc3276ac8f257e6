# devices: cpu=1
import logging

import tensorflow as tf


class Downgrade(logging.Handler):
    device = "/gpu:0"

    def emit(self, record):
        self.device = "/cpu:0"


handler = Downgrade()
logging.getLogger("probe").addHandler(handler)
logging.getLogger("probe").error("the driver is too old")
with tf.Graph().as_default(), tf.compat.v1.Session() as session, tf.device(handler.device):
    session.run(tf.ones([2]) * 2)
