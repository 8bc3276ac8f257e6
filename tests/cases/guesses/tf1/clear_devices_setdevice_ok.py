# devices: cpu=1
import tensorflow as tf

with tf.device("/gpu:0"):
    w = tf.Variable(1.0)
for op in tf.get_default_graph().get_operations():
    op._set_device("")
tf.Session().run(w.initializer)
