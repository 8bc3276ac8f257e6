# devices: cpu=1,gpu=1
import importlib
import os
import tensorflow as tf
import settings
os.environ.update(RUN_DEVICE="CPU:0")
importlib.reload(settings)
with tf.device(settings.DEVICE), tf.device(settings.OTHER):
    tf.ones([2])
