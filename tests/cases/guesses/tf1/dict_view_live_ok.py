# devices: cpu=1,gpu=1
import tensorflow as tf

devices = {"tower": "/gpu:1"}
names = devices.values()
devices["tower"] = "/gpu:0"
for d in names:
    with tf.device(d):
        w = tf.Variable(1.0)
tf.Session().run(w.initializer)
