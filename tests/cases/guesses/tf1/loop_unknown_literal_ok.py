# devices: cpu=1
import glob
import tensorflow as tf

for node in glob.glob("/dev/nvidia0"):
    with tf.device("/gpu:0"):
        w = tf.Variable(1.0)
v = tf.Variable(1.0)
tf.Session().run(tf.global_variables_initializer())
