# devices: cpu=1
import platform

import tensorflow as tf

ACCELERATED = {"Darwin": "/gpu:0", "Linux": "/cpu:0"}
with tf.Graph().as_default(), tf.compat.v1.Session() as session:
    with tf.device(ACCELERATED.get(platform.system(), "/gpu:0")):
        session.run(tf.ones([2]) * 2)
