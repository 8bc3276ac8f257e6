# devices: cpu=1
import os

import tensorflow as tf

for name in os.listdir("/dev"):
    if name == "nvidia7":
        device = "/gpu:0"
        break
else:
    device = "/cpu:0"
with tf.device(device):
    weights = tf.Variable(1.0)
tf.Session().run(weights.initializer)
