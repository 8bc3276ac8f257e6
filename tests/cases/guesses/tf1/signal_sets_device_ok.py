# devices: cpu=1
import os
import signal

import tensorflow as tf

settings = {"device": "/gpu:0"}
signal.signal(signal.SIGUSR1, lambda *_: settings.update(device="/cpu:0"))
os.kill(os.getpid(), signal.SIGUSR1)
with tf.device(settings["device"]):
    weights = tf.Variable(1.0)
tf.Session().run(weights.initializer)
