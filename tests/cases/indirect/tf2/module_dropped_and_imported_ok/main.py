# devices: cpu=1,gpu=1
import os
import sys
import tensorflow as tf
import settings
os.environ["RUN_DEVICE"] = "CPU:0"
del sys.modules["settings"]
import settings
with tf.device(settings.DEVICE):
    tf.ones([2])
