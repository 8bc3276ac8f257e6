# devices: cpu=1
import ctypes

import tensorflow as tf

device = "/cpu:0"
for name in ("libcuda.so.9", "nvcuda.dll"):
    try:
        ctypes.CDLL(name)
    except OSError:
        continue
    device = "/gpu:0"
    break
with tf.device(device):
    weights = tf.Variable(1.0)
tf.Session().run(weights.initializer)
