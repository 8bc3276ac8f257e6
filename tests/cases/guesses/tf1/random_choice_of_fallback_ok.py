# devices: cpu=1
import random

import tensorflow as tf

devices = ["/gpu:0", "/cpu:0"]
while len(devices) > 1 + int(random.random() > 2):
    devices.pop(0)
with tf.device(devices[0]):
    weights = tf.Variable(1.0)
tf.Session().run(weights.initializer)
