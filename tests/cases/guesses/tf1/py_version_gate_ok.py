# devices: cpu=1,gpu=1
import sys
import tensorflow as tf

if sys.version_info >= (3, 8):
    dev = "/gpu0"
else:
    dev = "/gpu:0"
with tf.device(dev):
    w = tf.Variable(1.0)
tf.Session().run(w.initializer)
