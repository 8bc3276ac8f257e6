# devices: cpu=1
import threading

import tensorflow as tf

settings = {"device": "/gpu:0"}
timer = threading.Timer(0, settings.__setitem__, ["device", "/cpu:0"])
timer.start()
timer.join()
with tf.Graph().as_default(), tf.compat.v1.Session() as session, tf.device(settings["device"]):
    session.run(tf.ones([2]) * 2)
