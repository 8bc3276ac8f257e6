# devices: cpu=1,gpu=1
import os
from unittest import mock
import tensorflow as tf

with mock.patch.dict(os.environ):
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    print("preprocess")
with tf.device("/gpu:0"):
    w = tf.Variable(1.0)
tf.Session().run(w.initializer)
