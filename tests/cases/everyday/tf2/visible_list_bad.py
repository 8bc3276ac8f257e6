# devices: cpu=1,gpu=4
import numpy as np
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()

with tf.device("/gpu:2"):
    w = tf.get_variable("w", [2])
    ema = tf.train.ExponentialMovingAverage(0.9)
    track = ema.apply([w])
options = tf.GPUOptions(visible_device_list="2,3")
with tf.Session(config=tf.ConfigProto(gpu_options=options)) as sess:
    sess.run(tf.global_variables_initializer())
    sess.run(track)
