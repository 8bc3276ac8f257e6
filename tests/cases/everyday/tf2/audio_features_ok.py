# devices: cpu=1,gpu=1
import numpy as np
import tensorflow.compat.v1 as tf

tf.disable_eager_execution()

wave = tf.placeholder(tf.float32, [64])
with tf.device("/gpu:0"):
    spec = tf.abs(tf.signal.stft(wave, 16, 8))
    gain = tf.get_variable("gain", [9])
    out = tf.math.log1p(spec) * gain
with tf.Session() as sess:
    sess.run(gain.initializer)
